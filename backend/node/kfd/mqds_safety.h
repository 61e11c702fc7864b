/*
 * Reading mqds makes the driver print an SDMA queue once for each XCC of the compute queue before
 * it. For a queue in the last slots of the last engine, that runs off a buffer and oopses.
 */
#ifndef NODE_KFD_MQDS_SAFETY_H
#define NODE_KFD_MQDS_SAFETY_H

#include "node/kfd/process_table.h"
#include "node/kfd/rls_parse.h"
#include "node/kfd/topology.h"

enum mqds_safety {
	MQDS_SAFE,
	MQDS_UNSURE, /* a runlist that shows all of the GPU's SDMA queues would tell */
	MQDS_UNSAFE,
};

/* @rls is NULL, or was read after @census. Unless it is safe, *@suspect is the process at fault. */
enum mqds_safety mqds_safety_evaluate(const struct topology *topology,
				      const struct process_table *table, const struct rls *rls,
				      pid_t *suspect);

/* Whether any queues at all could be a danger on these GPUs. */
bool mqds_safety_needs_check(const struct topology *topology);

#endif
