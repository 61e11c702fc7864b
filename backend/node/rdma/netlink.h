/*
 * Sends requests to the kernel's RDMA netlink interface and receives the replies, which nldev.h
 * parses. A request can wait for a NIC's firmware, so each worker has a socket of its own.
 */
#ifndef NODE_RDMA_NETLINK_H
#define NODE_RDMA_NETLINK_H

#include "node/rdma/nldev.h"

/* A zeroed one is closed, and opens at its first use. */
struct netlink {
	struct mnl_socket *socket;
	uint32_t sequence;
};

/*
 * Fills @reply, which the caller clears, and returns whether it has no error. @device is NULL for
 * NLDEV_RES_GET. Opening the socket loads ib_core, so first see that there is a device.
 */
bool netlink_dump(struct netlink *netlink, enum nldev_command command,
		  const struct nldev_device *device, struct nldev_reply *reply);
/* Fills @reply with a port's hardware counters. The caller clears it. False on an error. */
bool netlink_read_counters(struct netlink *netlink, uint32_t device_index, uint32_t port,
			   struct nldev_reply *reply);
void netlink_close(struct netlink *netlink);

#endif
