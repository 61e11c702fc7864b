/* Turns what changed between two readings into events. */
#ifndef NODE_RDMA_RDMA_EVENTS_H
#define NODE_RDMA_RDMA_EVENTS_H

#include "node/rdma/ports.h"
#include "snapshot/events.h"

void rdma_events_compare_ports(struct events *events, const struct ports_result *before,
			       const struct ports_result *now);
/* One event for each process among @failed's QPs, which are sorted. */
void rdma_events_report_failed_qps(struct events *events, const struct rdma *failed);

#endif
