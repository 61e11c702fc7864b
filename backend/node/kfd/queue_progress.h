/*
 * Works out whether a queue makes progress, from successive samples of its two indices, and from
 * that the state of a process (busy, idle, stalled and so on). The process advances the write index
 * as it submits work, and the GPU the read index as it consumes it. These are pure functions.
 */
#ifndef NODE_KFD_QUEUE_PROGRESS_H
#define NODE_KFD_QUEUE_PROGRESS_H

#include "qos/clock.h"
#include "qos/process.h"

/* A queue that was seen working is given this long for one kernel before it counts as stuck. */
#define PROGRESS_STALL_NS (3 * NS_PER_S)

enum progress_state {
	/* There are not yet two samples that are far enough apart. */
	PROGRESS_UNKNOWN,
	PROGRESS_MOVING,
	/* The queue has no work. */
	PROGRESS_EMPTY,
	/* The queue has work, and its read index stands still. */
	PROGRESS_STUCK,
};

struct queue_indices {
	uint64_t read, write;
	/* Whether work is waiting. Under PM4 that is not simply read != write. */
	bool has_backlog;
	int64_t time_ns;
};

/* One queue's history. It starts zeroed. */
struct queue_progress {
	enum progress_state state;
	bool has_sample, has_moved;
	/* The newest sample, and the one at which the state and the rate were last set. */
	struct queue_indices latest, base;
	struct opt_real reads_per_s;
	/* When the queue last really moved. It is valid if has_moved is set. */
	int64_t moved_ns;
};

/*
 * Adds a sample. The state and the rate stay as they are until @shortest_ns has passed since they
 * were last set.
 */
void queue_progress_update(struct queue_progress *progress, struct queue_indices indices,
			   int64_t shortest_ns);

/* The numbers of a process's queues in each state. It starts zeroed. */
struct progress_tally {
	size_t queues, on_runlist, off_runlist, moving, stuck, unknown;
};

/* Adds one queue to @tally. */
void queue_progress_count(struct progress_tally *tally, enum progress_state state,
			  struct opt_bool in_runlist);
/* Returns the state of a process with those queues. docs/kfd.md has the rules as a table. */
enum process_state queue_progress_process_state(const struct progress_tally *tally);

#endif
