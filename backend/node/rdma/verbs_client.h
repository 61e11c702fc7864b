/*
 * Asks libibverbs about every RDMA port, by running the short-lived helper gputop-qos-verbs
 * (backend/helpers/verbs/). The library stays out of our process because it loads the plug-ins of
 * all vendors and never unloads them, and a fault in one must not end the console. The helper
 * includes this header too, for its message.
 */
#ifndef NODE_RDMA_VERBS_CLIENT_H
#define NODE_RDMA_VERBS_CLIENT_H

#include <limits.h>

#include "node/rdma/port_info.h"

#define VERBS_PROGRAM "gputop-qos-verbs"
/* This argument makes the helper list the ports and exit. */
#define VERBS_PORTS_MODE "ports"

/* The helper sends one such message for each port, on CHILD_SOCKET_FD. */
struct verbs_port_message {
	char device[NAME_MAX + 1];
	int number;
	struct port_info facts;
};

struct verbs_ports {
	/* The caller frees this array. */
	struct verbs_port_message *ports;
	size_t count;
};

/*
 * Runs the helper, and returns the ports that it could query; a failure only leaves ports out. This
 * blocks for seconds at most, unless a driver hangs, so it runs on the worker "rdma-ports".
 */
struct verbs_ports verbs_client_query_ports(void);

/* Returns that port's properties, which are all unknown if @verbs lacks the port. */
struct port_info verbs_client_find_port(const struct verbs_ports *verbs, const char *device,
					int number);

#endif
