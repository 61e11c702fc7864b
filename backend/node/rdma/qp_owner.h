/*
 * Finds the process behind a QP (queue pair). The kernel names only the thread that created it. If
 * that thread has exited, we try the one that created the QP's protection domain, and then the one
 * that created the domain's context. It runs on the worker that dumps the QPs.
 */
#ifndef NODE_RDMA_QP_OWNER_H
#define NODE_RDMA_QP_OWNER_H

#include <sys/types.h>

#include "node/rdma/netlink.h"

#define QP_OWNER_CACHE_SLOTS 1021

/* A device's domains or contexts, which are dumped when a QP first needs them. */
struct qp_parent_table {
	bool is_fetched;
	struct nldev_reply reply;
};

/*
 * A finder serves one dump of one device, since thread ids are reused. To start one, set root_fd,
 * netlink and device, and zero the rest.
 */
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

/* Both return the process's pid, or 0 if it cannot be found. */
pid_t qp_owner_of_thread(struct qp_owner_finder *owners, uint32_t thread);
pid_t qp_owner_find(struct qp_owner_finder *owners, const struct nldev_qp *qp);

/* Frees the tables that the finder has dumped. */
void qp_owner_finder_clear(struct qp_owner_finder *owners);

#endif
