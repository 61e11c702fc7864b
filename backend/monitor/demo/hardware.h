/*
 * Simulates for the demo what the driver's debugfs files would show: each queue's descriptor (MQD),
 * the hardware slot that it occupies, and each GPU's runlist. The descriptors are written as raw
 * words and then decoded by the real decoder.
 */
#ifndef MONITOR_DEMO_HARDWARE_H
#define MONITOR_DEMO_HARDWARE_H

#include "snapshot/source.h"

#define DEMO_XCCS 4
#define DEMO_QUEUE_SLOTS 24

/* Call this once @draft has its GPUs and processes. */
void demo_hardware_fill(struct snapshot *draft, const struct sample_request *request);

#endif
