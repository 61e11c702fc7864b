/* What a queue's indices say over time, and what that makes of a process. All pure. */
#ifndef NODE_KFD_QUEUE_PROGRESS_H
#define NODE_KFD_QUEUE_PROGRESS_H

#include "qos/clock.h"
#include "qos/process.h"

/* A process that was seen working is given this long for one kernel before it counts as stalled. */
#define MOTION_STALL_NS (3 * NS_PER_S)

enum motion_state {
	MOTION_UNKNOWN,
	MOTION_MOVING,
	MOTION_EMPTY,
	MOTION_STUCK,
};

struct indices {
	uint64_t read, write;
	bool has_backlog;
	int64_t time_ns;
};

/* Starts zeroed. */
struct motion {
	enum motion_state state;
	bool has_sample, has_moved;
	struct indices latest, base;
	struct opt_real reads_per_s;
	int64_t moved_ns;
};

/* The state and rate stay as they are until @shortest_ns has passed since they were last set. */
void motion_observe(struct motion *motion, struct indices indices, int64_t shortest_ns);

/* A process's queues, counted. Starts zeroed. */
struct motion_tally {
	size_t queues, on_runlist, off_runlist, moving, stuck, unknown;
};

void motion_count(struct motion_tally *tally, enum motion_state state, struct opt_bool in_runlist);
enum process_state motion_judge(const struct motion_tally *tally);

#endif
