/*
 * Lists the QPs (queue pairs) of every RDMA device over netlink, with the process that owns each.
 * That can take seconds, as each QP costs a firmware command, so it runs on the worker "rdma-qps".
 */
#ifndef NODE_RDMA_QP_DUMP_H
#define NODE_RDMA_QP_DUMP_H

#include "base/arena.h"
#include "node/rdma/qp_table.h"
#include "qos/error.h"

struct qp_dump_result {
	struct arena arena;
	/* Only the QPs and their owners are set in `all`. */
	struct rdma all;
	/* These QPs have entered the state ERR since the dump before. */
	struct rdma failed;
	/* This says why some QPs are old or missing, and is NULL if none are. */
	const char *problem;
	int64_t duration_ns;
};

/* What is kept from dump to dump. To start, set root_fd, which it then owns, and zero the rest. */
struct qp_dump {
	int root_fd;
	struct netlink netlink;
	struct qp_table *tables;
	size_t table_count;
};

/* Dumps all devices. The caller clears the result's arena. */
struct qp_dump_result qp_dump_run(struct qp_dump *dump);
void qp_dump_close(struct qp_dump *dump);

#endif
