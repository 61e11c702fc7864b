/*
 * Reads the QPs (queue pairs) of a captured tree. Only netlink lists QPs, so there is no kernel
 * file to copy; they come from the snapshot that `gputop-qos capture` saves in the tree.
 */
#ifndef NODE_RDMA_CAPTURED_QPS_H
#define NODE_RDMA_CAPTURED_QPS_H

#include "node/rdma/qp_dump.h"

/* Returns the QPs, or a result whose `problem` says why not. The caller clears its arena. */
struct qp_dump_result captured_qps_read(int root_fd);

#endif
