/* Reads the QPs of every device. It can take seconds: each QP costs a firmware command. */
#ifndef NODE_RDMA_QP_DUMP_H
#define NODE_RDMA_QP_DUMP_H

#include "base/arena.h"
#include "node/rdma/qp_table.h"
#include "qos/error.h"

struct qp_dump_result {
	struct arena arena;
	struct rdma all;     /* only its QPs and their owners are set */
	struct rdma failed;  /* those that entered ERR since the dump before */
	const char *problem; /* why some are old or missing; NULL if none are */
	int64_t duration_ns;
};

/* Set root_fd, which it then owns, and zero the rest. */
struct qp_dump {
	int root_fd;
	struct netlink netlink;
	struct qp_table *tables;
	size_t table_count;
};

/* The caller clears the result's arena. */
struct qp_dump_result qp_dump_run(struct qp_dump *dump);
void qp_dump_close(struct qp_dump *dump);

#endif
