/*
 * Decides whether a process may own a GPU's last SDMA slot. These are pure functions, which
 * suspend_guard.h applies to the node.
 *
 * A GPU's SDMA (copy engine) descriptors lie at the end of one buffer, in slots of 512 bytes. Some
 * drivers' SUSPEND reads about 700 bytes from every queue of the process, whichever queues it was
 * asked to suspend. From the last slot, that runs off the buffer and the kernel oopses.
 *
 * Only the runlist shows slots, and it lacks the queues that are suspended or evicted. But a queue
 * keeps its slot, so one that has been cleared is remembered.
 */
#ifndef NODE_KFD_SDMA_SLOTS_H
#define NODE_KFD_SDMA_SLOTS_H

#include "node/kfd/process_table.h"
#include "node/kfd/rls_parse.h"
#include "node/kfd/topology.h"

enum sdma_verdict {
	SDMA_CLEAR,
	/* The runlist lacks a queue of the process that could be in the last slot. */
	SDMA_UNSURE,
	SDMA_IN_LAST_SLOT,
};

/* Returns whether a queue of @process could be in a last slot, and has not been cleared. */
bool sdma_slots_need_runlist(const struct topology *topology, const struct kfd_process *process);

/*
 * Checks those queues against @rls, and sets possible_slots in each that it clears. @rls has its
 * pids set as far as they are known. @everyone is NULL, or lists all processes, which settles
 * more cases where the pids are not known. No queue may have come or gone since @rls was read.
 */
enum sdma_verdict sdma_slots_check(const struct topology *topology, struct kfd_process *process,
				   const struct rls *rls, const struct process_table *everyone);

#endif
