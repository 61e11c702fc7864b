/*
 * Asks libibverbs about every port, through a short-lived helper: the library loads the plug-ins of
 * all vendors and never unloads them, and a fault in one must not end the console.
 */
#ifndef NODE_RDMA_VERBS_CLIENT_H
#define NODE_RDMA_VERBS_CLIENT_H

#include <limits.h>

#include "node/rdma/port_info.h"

#define VERBS_PROGRAM "gputop-qos-verbs"
#define VERBS_PORTS_MODE "ports"

/* The helper sends each as one message, on CHILD_SOCKET_FD. */
struct verbs_port_message {
	char device[NAME_MAX + 1];
	int number;
	struct port_info facts;
};

struct verbs_ports {
	struct verbs_port_message *ports; /* the caller frees them */
	size_t count;
};

/* Blocks for seconds at most, unless a driver hangs. Whatever fails, its ports are left out. */
struct verbs_ports verbs_client_query_ports(void);

/* All unknown for a port that it lacks. */
struct port_info verbs_client_find_port(const struct verbs_ports *verbs, const char *device,
					int number);

#endif
