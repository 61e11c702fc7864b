/*
 * Decides whether KFD's debugfs file `mqds` can be read without crashing the kernel. These are pure
 * functions; mqds_guard.h applies them to the node.
 *
 * Reading mqds makes the driver print an SDMA (copy engine) queue once for each XCC (compute die)
 * of the compute queue printed before it, as if it had that many descriptors. For a queue in the
 * last slots of the last engine, that runs off a buffer and the kernel oopses.
 */
#ifndef NODE_KFD_MQDS_SAFETY_H
#define NODE_KFD_MQDS_SAFETY_H

#include "node/kfd/process_table.h"
#include "node/kfd/rls_parse.h"
#include "node/kfd/topology.h"

enum mqds_safety {
	MQDS_SAFE,
	/* Only a runlist that shows all of the GPU's SDMA queues could settle it. */
	MQDS_UNSURE,
	MQDS_UNSAFE,
};

/*
 * Checks every process of @table. @rls is NULL, or was read after @table. Unless the result is
 * MQDS_SAFE, *@suspect is the process at fault.
 */
enum mqds_safety mqds_safety_evaluate(const struct topology *topology,
				      const struct process_table *table, const struct rls *rls,
				      pid_t *suspect);

/* Returns false if no queues at all could be a danger on these GPUs. */
bool mqds_safety_needs_check(const struct topology *topology);

#endif
