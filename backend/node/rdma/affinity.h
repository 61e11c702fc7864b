/* Finds the GPUs that are nearest to each RDMA port on the PCIe tree, from their sysfs paths. */
#ifndef NODE_RDMA_AFFINITY_H
#define NODE_RDMA_AFFINITY_H

#include "snapshot/draft.h"

/*
 * Sets nearest_gpus on the draft's ports. It reads only links and files that involve no driver, so
 * it cannot block, and runs on the sampler.
 */
void affinity_add(struct snapshot *draft, int root_fd);

#endif
