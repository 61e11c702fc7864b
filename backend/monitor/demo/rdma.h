/* The simulated node's RDMA ports and QPs. */
#ifndef MONITOR_DEMO_RDMA_H
#define MONITOR_DEMO_RDMA_H

#include "monitor/demo/node.h"

/* Call it with the demo's lock held. */
void demo_rdma_fill(const struct demo *demo, struct snapshot *draft, int64_t now_ns);

#endif
