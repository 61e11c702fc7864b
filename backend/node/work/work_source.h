/*
 * The source that says what each process is running: its demand and share of each GPU and, for a
 * process that is watched, the head of each queue and the kernels that take its time. It follows
 * the sources that list the queues and the holds, and tells sampler.h what to read.
 */
#ifndef NODE_WORK_WORK_SOURCE_H
#define NODE_WORK_WORK_SOURCE_H

#include "snapshot/source.h"

struct source *work_source_open(const struct source_context *context);

#endif
