/* Lists the RDMA ports, and follows them as devices come and go. */
#ifndef NODE_RDMA_PORTS_H
#define NODE_RDMA_PORTS_H

#include "base/arena.h"
#include "node/rdma/netlink.h"

#define RDMA_SYSFS "sys/class/infiniband"

struct ports_result {
	struct arena arena;
	struct rdma_port *ports; /* by device and number */
	size_t port_count;
};

/* Set root_fd, which it then owns, and is_live; zero the rest. */
struct port_reader {
	int root_fd;
	bool is_live;
	struct netlink netlink;
	struct tracked_port *known;
	size_t known_count;
};

/* The caller clears the result's arena. The addresses are the GID, netdev and MTU. */
struct ports_result ports_read(struct port_reader *ports, int64_t now_ns, bool wants_addresses);
void ports_close(struct port_reader *ports);

#endif
