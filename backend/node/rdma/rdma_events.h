/* Raises the RDMA source's events: a port goes down or comes up, or a QP (queue pair) fails. */
#ifndef NODE_RDMA_RDMA_EVENTS_H
#define NODE_RDMA_RDMA_EVENTS_H

#include "node/rdma/ports.h"
#include "snapshot/events.h"

/* Raises an event for each port that has left or entered the state ACTIVE. */
void rdma_events_compare_ports(struct events *events, const struct ports_result *before,
			       const struct ports_result *now);
/* Raises one event for each process among @failed's QPs, which must be sorted by process. */
void rdma_events_report_failed_qps(struct events *events, const struct rdma *failed);

#endif
