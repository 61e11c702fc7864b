/* Reads back the part of a capture that no file of the kernel's holds. */
#ifndef NODE_RDMA_CAPTURED_QPS_H
#define NODE_RDMA_CAPTURED_QPS_H

#include "node/rdma/qp_dump.h"

/* The QPs of the tree's saved snapshot, or the problem. The caller clears the result's arena. */
struct qp_dump_result captured_qps_read(int root_fd);

#endif
