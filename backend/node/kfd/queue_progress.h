/* What a queue's indices say over time, and what that makes of a process. All pure. */
#ifndef NODE_KFD_QUEUE_PROGRESS_H
#define NODE_KFD_QUEUE_PROGRESS_H

#include "qos/clock.h"
#include "qos/process.h"

/* A process that was seen working is given this long for one kernel before it counts as stalled. */
#define PROGRESS_STALL_NS (3 * NS_PER_S)

enum progress_state {
	PROGRESS_UNKNOWN,
	PROGRESS_MOVING,
	PROGRESS_EMPTY,
	PROGRESS_STUCK,
};

struct queue_indices {
	uint64_t read, write;
	bool has_backlog;
	int64_t time_ns;
};

/* Starts zeroed. */
struct queue_progress {
	enum progress_state state;
	bool has_sample, has_moved;
	struct queue_indices latest, base;
	struct opt_real reads_per_s;
	int64_t moved_ns;
};

/* The state and rate stay as they are until @shortest_ns has passed since they were last set. */
void queue_progress_update(struct queue_progress *progress, struct queue_indices indices,
			   int64_t shortest_ns);

/* A process's queues, counted. Starts zeroed. */
struct progress_tally {
	size_t queues, on_runlist, off_runlist, moving, stuck, unknown;
};

void queue_progress_count(struct progress_tally *tally, enum progress_state state,
			  struct opt_bool in_runlist);
enum process_state queue_progress_process_state(const struct progress_tally *tally);

#endif
