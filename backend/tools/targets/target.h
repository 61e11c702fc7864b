/*
 * Resolves a TARGET, the operand with which `suspend`, `resume`, `governor`, `doctor` and `inspect`
 * name jobs. It is a pid or a MATCH (control/roles/match.h).
 *
 * A role passes to every descendant of a process that matches, but a target does not: `name:` and
 * `cmd:` would then reach all that a shell or tmux has started. Those and `user:` look only at the
 * process and at its ancestors up to its job's launcher.
 */
#ifndef TOOLS_TARGETS_TARGET_H
#define TOOLS_TARGETS_TARGET_H

#include "qos/settings.h"
#include "qos/snapshot.h"

struct target {
	struct match *match;  /* NULL for a plain pid */
	struct process_id id; /* of a plain pid; the start time is 0 if there is no such process */
	bool is_live;
};

/* Has one process of each job, in a snapshot. A zeroed one is empty, and free() releases `items`.
 */
struct found_jobs {
	const struct process **items;
	size_t count;
	bool is_uncertain; /* a match could not be tried on every process, so a job may be missing
			    */
};

/*
 * Call this before sampling. It binds a pid to the process that has it now, so that a later owner
 * of that pid is not touched. After a success, call target_release().
 */
bool target_parse(struct target *target, const char *text, const struct settings *settings,
		  struct error *error);
void target_release(struct target *target);

/*
 * Adds to @jobs those that @target names and that it does not have yet. It refuses if there are
 * none, and also, after adding the others, if it sets is_uncertain. A regex can take seconds.
 *
 * If a match fits jobs that have queues, those without any are left out unless they are online: a
 * data loader, for example, opens the GPU without using it.
 */
bool target_find_jobs(const struct target *target, const struct snapshot *snapshot,
		      struct found_jobs *jobs, struct error *error);

/* Returns whether @process is a rank of one of @jobs. */
bool found_jobs_contain(const struct found_jobs *jobs, const struct process *process);

#endif
