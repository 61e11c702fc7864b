/*
 * Decides when each GPU is sampled. All processes on a GPU are sampled together, so that their
 * overlap shows. Time is cut into equal periods, with one sample at a random moment in each: a job
 * with a rhythm of its own cannot then be caught in the same phase every time.
 */
#ifndef NODE_WORK_PACE_H
#define NODE_WORK_PACE_H

#include "node/work/work_process.h"

/* A GPU gets the fastest pace that any of its processes needs. */
enum pace {
	PACE_NONE,
	PACE_STEADY,  /* every process on it has been always busy or always idle */
	PACE_VARYING, /* some process's demand comes and goes */
	PACE_WATCHED, /* some process's kernels are wanted */
	PACE_COUNT
};

/* The schedule of one pace. It starts zeroed. */
struct pace_timer {
	int64_t due_ns;
	int64_t period_end_ns;
	float seconds; /* the period's length, which is the time that its sample stands for */
};

enum pace pace_needed(const struct work_process *process, const struct gpu_use *use,
		      int64_t now_ns);

/*
 * Sets the timer for the next period. That is made longer if the last sample took so many @reads
 * that the usual rate would be costly. @random is the state of erand48().
 */
void pace_schedule(struct pace_timer *timer, enum pace pace, size_t reads, int64_t now_ns,
		   unsigned short random[3]);

#endif
