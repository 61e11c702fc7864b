/*
 * Tracks which of the held process's queues are suspended. Every suspend or resume call preempts
 * all work on the GPU, so one is made only for queues that need it.
 */
#ifndef HELPERS_HOLD_QUEUES_H
#define HELPERS_HOLD_QUEUES_H

#include "helpers/hold/kfd_debug.h"
#include "helpers/hold/kfd_sysfs.h"

struct held_queues {
	struct kfd_debug driver;
	int root_fd;
	DIR *folder;			/* the process's queues in sysfs */
	uint64_t safe_digest;		/* of the listing that queues_check_hazards() last passed */
	uint8_t states[KFD_MAX_QUEUES]; /* by id */
	uint32_t count;			/* as of the last queues_refresh() */
	int64_t driver_ns;		/* the time in the driver of the last suspend or resume */
};

/*
 * Checks that suspending the process would not crash the kernel, unless its queues are the ones
 * that passed last time. The check can be slow, so callers make it before they trace, where they
 * can.
 */
struct hold_outcome queues_check_hazards(struct held_queues *queues);
/*
 * Gets the list of queues from the driver, which preempts nothing. If there is a new one, it checks
 * that suspending the process would not crash the kernel.
 */
struct hold_outcome queues_refresh(struct held_queues *queues);
/* Refreshes the list, and suspends every queue that is running. Preempts only if there is one. */
struct hold_outcome queues_suspend(struct held_queues *queues, uint8_t grace);
struct hold_outcome queues_resume(struct held_queues *queues);
/* Ends the debug mode, which resumes every queue. Returns 0 or a negative errno value. */
int queues_disable(struct held_queues *queues);
/* Returns whether the last refresh listed a queue that queues_suspend() has yet to catch. */
bool queues_any_running(const struct held_queues *queues);
bool queues_is_suspended(const struct held_queues *queues, uint32_t id);
/* Resumes one queue. This preempts the GPU even if the queue is not suspended. */
struct hold_outcome queues_resume_one(struct held_queues *queues, uint32_t id);

#endif
