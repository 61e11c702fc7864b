/* Finds the process behind a QP. The kernel names only the thread that created it. */
#ifndef NODE_RDMA_QP_OWNER_H
#define NODE_RDMA_QP_OWNER_H

#include <sys/types.h>

#include "node/rdma/netlink.h"

#define QP_OWNER_CACHE_SLOTS 1021

struct qp_parent_table {
	bool is_fetched;
	struct nldev_reply reply;
};

/* For one dump of one device, since thread ids are reused. Set the first three members. */
struct qp_owner_finder {
	int root_fd;
	struct netlink *netlink;
	const struct nldev_device *device;
	struct qp_parent_table domains, contexts;
	struct thread_owner {
		uint32_t thread;
		pid_t process;
	} cache[QP_OWNER_CACHE_SLOTS];
};

/* Both return 0 if there is none to be found. */
pid_t qp_owner_of_thread(struct qp_owner_finder *owners, uint32_t thread);
pid_t qp_owner_find(struct qp_owner_finder *owners, const struct nldev_qp *qp);

void qp_owner_finder_clear(struct qp_owner_finder *owners);

#endif
