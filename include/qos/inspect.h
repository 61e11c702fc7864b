/*
 * The backend of `inspect`, which watches a job for a moment and says what each of its ranks is
 * running or waiting for. It only reads: the job is not stopped, traced or preempted.
 */
#ifndef QOS_INSPECT_H
#define QOS_INSPECT_H

#include <signal.h>

#include "qos/settings.h"
#include "qos/snapshot.h"

/* What a process was doing when the watch ended. The summary tells them in this order. */
enum situation {
	SITUATION_HELD,
	SITUATION_EVICTED,     /* off the runlist, without a hold of ours */
	SITUATION_ENDED,       /* it left the GPUs during the watch */
	SITUATION_KERNEL,      /* a dispatch stays at the head of a queue, and nothing else moves */
	SITUATION_BARRIER,     /* the same for a barrier */
	SITUATION_WAITING,     /* the same for other work, such as a copy */
	SITUATION_LONG_KERNEL, /* a dispatch stays at the head of one queue while others move */
	SITUATION_STOPPED,     /* it has no work, and a signal or a debugger has stopped it */
	SITUATION_IDLE,
	SITUATION_PROGRESSING,
	SITUATION_UNKNOWN,
};
extern const struct enum_names situation_names;

struct inspected_process {
	struct process process; /* with only its compute queues */
	enum situation situation;
	/* The queue whose head decided the situation, or NULL. */
	const struct queue *blocked_queue;
	bool has_moved;	  /* some queue finished a packet during the watch */
	int64_t quiet_ms; /* since one last did, or else since the watch began */
	bool has_waiting_copy;
	struct opt_int newly_evicted_ms; /* during the watch */
	const struct qp *qps;
	size_t qp_count;
};

struct inspection {
	int schema;
	int64_t time_ms;
	const char *host;
	bool simulated;
	int64_t watched_ms;
	struct inspected_process *processes; /* by job, and then by rank */
	size_t process_count;
	struct event *events; /* about those processes or their GPUs, during the watch */
	size_t event_count;
	struct source_status *problems; /* the sources that it needs and that are not well */
	size_t problem_count;
	const char *summary; /* one sentence */

	const struct snapshot *snapshot; /* the last one */
	struct arena *arena;
};

/*
 * Watches the jobs that @target names for settings->for_ns, or until *@stop is set. Returns NULL
 * with @error set if it cannot.
 */
struct inspection *inspect_run(const struct settings *settings, const char *target,
			       const volatile sig_atomic_t *stop, struct error *error);
void inspection_free(struct inspection *inspection);

/* Returns one line of JSON, which has kernel names. Release it with free(). */
char *inspection_to_json(const struct inspection *inspection);

#endif
