/* Collects what `suspend` or `resume` did to each process, and words it as JSON for --json. */
#ifndef TOOLS_ONESHOT_OUTCOME_H
#define TOOLS_ONESHOT_OUTCOME_H

#include "base/arena.h"
#include "qos/snapshot.h"

struct process_outcome {
	int pid;
	const char *name, *user, *job;
	const char *outcome; /* a constant; gputop-qos-json(7) lists them */
	struct opt_int limit_ms;
};

/* A zeroed one is empty. Clearing the arena releases it. */
struct command_outcome {
	int schema;
	const char *host;
	bool simulated, dry_run, ok;
	int status;
	const char *error; /* the first one, or NULL */
	struct process_outcome *processes;
	size_t process_count;
	struct event *events;
	size_t event_count;
	struct arena arena;
};

/* Adds @process unless it is there already. @limit_ns is TIME_NEVER if there is no limit. */
void outcome_add_process(struct command_outcome *outcome, const struct process *process,
			 const char *word, int64_t limit_ns);
void outcome_add_event(struct command_outcome *outcome, const struct event *event);
/* Adds the processes that the events so far report as resumed, and the others that failed to. */
void outcome_add_resumed(struct command_outcome *outcome, const struct snapshot *snapshot);

/* Returns one line, which the caller frees. @error is the command's own, and may be empty. */
char *outcome_to_json(struct command_outcome *outcome, int status, const struct error *error);

#endif
