/*
 * What the simulated processes are running: their demand and share and, for those that are watched,
 * their kernels and the heads of their queues. On a real node that comes from node/work/.
 */
#ifndef MONITOR_DEMO_WORK_H
#define MONITOR_DEMO_WORK_H

#include "monitor/demo/node.h"

/* Call it with the demo's lock held, once @draft has all processes and their queues. */
void demo_work_fill(const struct demo *demo, struct snapshot *draft,
		    const struct sample_request *request);

#endif
