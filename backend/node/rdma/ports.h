/*
 * Lists the RDMA ports in sysfs, with their state, properties and counters, and follows them as
 * devices come and go. A read asks the NICs' firmware, so it runs on the worker "rdma-ports".
 */
#ifndef NODE_RDMA_PORTS_H
#define NODE_RDMA_PORTS_H

#include "base/arena.h"
#include "node/rdma/netlink.h"

#define RDMA_SYSFS "sys/class/infiniband"

struct ports_result {
	struct arena arena;
	/* The ports are sorted by device and number. */
	struct rdma_port *ports;
	size_t port_count;
};

/* To start a reader, set root_fd, which it then owns, and is_live. Zero the rest. */
struct port_reader {
	int root_fd;
	bool is_live;
	struct netlink netlink;
	struct tracked_port *known;
	size_t known_count;
};

/*
 * Reads every port. The caller clears the result's arena. @wants_addresses adds the GID, netdev and
 * MTU, for which the verbs helper has to open each NIC.
 */
struct ports_result ports_read(struct port_reader *ports, int64_t now_ns, bool wants_addresses);
void ports_close(struct port_reader *ports);

#endif
