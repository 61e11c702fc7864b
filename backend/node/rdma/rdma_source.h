/*
 * The snapshot source for RDMA: the ports, and the QPs (queue pairs, or connections) of every
 * process. Each of the two has a worker, and a snapshot shows their latest results. It reports the
 * status "rdma" for the ports and, if there is a device, "qps".
 */
#ifndef NODE_RDMA_RDMA_SOURCE_H
#define NODE_RDMA_RDMA_SOURCE_H

#include "snapshot/source.h"

struct source *rdma_source_open(const struct source_context *context);

/*
 * Returns why no RDMA device can be seen, or NULL if one can. This asks sysfs, since netlink and
 * verbs would load ib_core.
 */
const char *rdma_source_absence_reason(int root_fd, bool is_live, struct arena *arena);

#endif
