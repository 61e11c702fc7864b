/*
 * Decides whether suspending one process could crash the kernel (sdma_slots.h, acquired_gpus.h), or
 * would leave some of its queues running. The holder, the preflight checks and `doctor` all ask
 * here, so they agree.
 */
#ifndef NODE_KFD_SUSPEND_GUARD_H
#define NODE_KFD_SUSPEND_GUARD_H

#include "hold/protocol/types.h"
#include "node/kfd/driver_bugs.h"
#include "node/kfd/process_table.h"
#include "node/kfd/topology.h"

/* A guard remembers what it has cleared, so keep one for as long as the process is held. */
struct suspend_guard {
	struct driver_bugs bugs;
	struct topology topology;
	/* This lists only the one process. */
	struct process_table table;
	/* Whether queues that are off the runlist pass if the process has a holder to check them.
	 */
	bool trusts_holder;
	/* Unless this is NULL, it is called before each read that can block. */
	void (*before_blocking)(void);
};

/* @root_fd must outlive the guard. */
void suspend_guard_init(struct suspend_guard *self, int root_fd, pid_t pid);
void suspend_guard_free(struct suspend_guard *self);

/* Returns HOLD_OK if SUSPEND is safe with the queues that the process has now. */
struct hold_outcome suspend_guard_check(struct suspend_guard *self);

#endif
