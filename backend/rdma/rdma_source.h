/* RDMA ports and every process's QPs. Its statuses are "rdma" and, given a device, "qps". */
#ifndef RDMA_RDMA_SOURCE_H
#define RDMA_RDMA_SOURCE_H

#include "monitor/source.h"

struct source *rdma_source_open(const struct source_context *context);

#endif
