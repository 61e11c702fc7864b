/*
 * Simulates for the demo two RDMA ports, their counters, and the jobs' queue pairs (QPs). A port's
 * traffic follows the GPU work of the jobs that use it, so it drops when one is held.
 */
#ifndef MONITOR_DEMO_RDMA_H
#define MONITOR_DEMO_RDMA_H

#include "monitor/demo/node.h"

/* Adds the ports and QPs to @draft. Call it with the demo's lock held. */
void demo_rdma_fill(const struct demo *demo, struct snapshot *draft, int64_t now_ns);

#endif
