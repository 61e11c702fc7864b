/* Turns what the readers know into a snapshot's GPUs and processes. */
#ifndef KFD_PUBLISH_H
#define KFD_PUBLISH_H

#include "kfd/census.h"
#include "kfd/topology.h"
#include "qos/snapshot.h"

/* @knows_queues: whether the census has every queue there is, so that none means idle. */
void publish_gpus(struct snapshot *draft, const struct topology *topology,
		  const struct census *census, bool knows_queues);
/* Also notes in @census since when each process is in its state. */
void publish_processes(struct snapshot *draft, struct census *census, bool knows_queues,
		       int64_t now_ns);

#endif
