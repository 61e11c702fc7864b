/* Which GPUs are nearest to each RDMA port on the PCIe tree. */
#ifndef NODE_RDMA_AFFINITY_H
#define NODE_RDMA_AFFINITY_H

#include "snapshot/draft.h"

/* Sets nearest_gpus on the draft's ports. It reads only what no driver is asked for. */
void affinity_add(struct snapshot *draft, int root_fd);

#endif
