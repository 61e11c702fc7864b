/* Which of a process's queues are suspended, so that no call preempts the GPU for nothing. */
#ifndef HELPERS_HOLD_QUEUES_H
#define HELPERS_HOLD_QUEUES_H

#include "helpers/hold/kfd_debug.h"

struct held_queues {
	struct kfd_debug driver;
	uint8_t states[KFD_MAX_QUEUES]; /* by id */
	uint32_t count;			/* at the last look */
	int64_t driver_ns;		/* the length of the last suspend or resume call */
};

struct hold_outcome queues_look(struct held_queues *queues);
/* Looks, and suspends every queue that is running. Preempts only if there is one. */
struct hold_outcome queues_suspend(struct held_queues *queues, uint8_t grace);
struct hold_outcome queues_resume(struct held_queues *queues);
bool queues_is_suspended(const struct held_queues *queues, uint32_t id);
/* Preempts even if the queue is not suspended. */
struct hold_outcome queues_resume_one(struct held_queues *queues, uint32_t id);

#endif
