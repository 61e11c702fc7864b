/* One device's QPs, followed from dump to dump. */
#ifndef NODE_RDMA_QP_TABLE_H
#define NODE_RDMA_QP_TABLE_H

#include "node/rdma/qp_owner.h"

struct tracked_qp {
	struct nldev_qp seen;
	pid_t process; /* 0 if unknown */
	struct opt_bool moved;
	bool was_missed; /* by the last dump */
	bool has_failed; /* it entered ERR since the dump before */
};

struct qp_table {
	struct nldev_device device;
	struct tracked_qp *qps; /* by number; release with free() */
	size_t qp_count;
};

/* Takes in a whole dump, and sorts it. */
void qp_table_update(struct qp_table *table, struct nldev_reply *dump,
		     struct qp_owner_finder *owners);

#endif
