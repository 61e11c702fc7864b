/* What the driver's dumps would show of the simulated queues: descriptors, slots and runlists. */
#ifndef MONITOR_DEMO_HARDWARE_H
#define MONITOR_DEMO_HARDWARE_H

#include "snapshot/source.h"

#define DEMO_XCCS 4
#define DEMO_QUEUE_SLOTS 24

/* Once @draft has its GPUs and processes. */
void demo_hardware_fill(struct snapshot *draft, const struct sample_request *round);

#endif
