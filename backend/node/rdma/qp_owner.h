/* Finds the process behind a QP. The kernel names only the thread that created it. */
#ifndef NODE_RDMA_QP_OWNER_H
#define NODE_RDMA_QP_OWNER_H

#include <sys/types.h>

#include "node/rdma/netlink.h"

#define OWNERS_CACHE_SLOTS 1021

struct owners_table {
	bool is_fetched;
	struct nldev_reply reply;
};

/* For one dump of one device, since thread ids are reused. Set the first three members. */
struct owners {
	int root_fd;
	struct netlink *netlink;
	const struct nldev_device *device;
	struct owners_table domains, contexts;
	struct owners_slot {
		uint32_t thread;
		pid_t process;
	} cache[OWNERS_CACHE_SLOTS];
};

/* Both return 0 if there is none to be found. */
pid_t owners_of_thread(struct owners *owners, uint32_t thread);
pid_t owners_of_qp(struct owners *owners, const struct nldev_qp *qp);

void owners_clear(struct owners *owners);

#endif
