/* The simulated node's RDMA ports and QPs. */
#ifndef DEMO_RDMA_H
#define DEMO_RDMA_H

#include "demo/node.h"

/* Call it with the demo's lock held. */
void demo_rdma_fill(const struct demo *demo, struct snapshot *draft, int64_t now_ns);

#endif
