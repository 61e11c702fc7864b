/* RDMA ports and every process's QPs. Its statuses are "rdma" and, given a device, "qps". */
#ifndef NODE_RDMA_RDMA_SOURCE_H
#define NODE_RDMA_RDMA_SOURCE_H

#include "snapshot/source.h"

struct source *rdma_source_open(const struct source_context *context);

/* NULL if there is a device. This asks sysfs, since netlink and verbs would load ib_core. */
const char *rdma_source_absence_reason(int root_fd, bool is_live, struct arena *arena);

#endif
