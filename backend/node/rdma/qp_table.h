/*
 * Follows one RDMA device's QPs (queue pairs) from dump to dump, to tell which have carried
 * traffic, which have just failed and which have gone. It runs on the worker that dumps them.
 */
#ifndef NODE_RDMA_QP_TABLE_H
#define NODE_RDMA_QP_TABLE_H

#include "node/rdma/qp_owner.h"

struct tracked_qp {
	struct nldev_qp seen;
	/* The owner is 0 if it is unknown. */
	pid_t process;
	/* Whether it has sent or received anything since the dump before. */
	struct opt_bool moved;
	/* Whether the last dump lacked it. */
	bool was_missed;
	/* Whether it has entered the state ERR since the dump before. */
	bool has_failed;
};

struct qp_table {
	struct nldev_device device;
	/* The QPs are sorted by number. Release them with free(). */
	struct tracked_qp *qps;
	size_t qp_count;
};

/* Replaces the table's QPs by those of a complete @dump, which it sorts in place. */
void qp_table_update(struct qp_table *table, struct nldev_reply *dump,
		     struct qp_owner_finder *owners);

#endif
