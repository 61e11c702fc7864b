/* What /proc says of a process's network. @root_fd is "/" or a stand-in for it. */
#ifndef LATENCY_DISCOVER_PROC_NET_H
#define LATENCY_DISCOVER_PROC_NET_H

#include <stddef.h>
#include <sys/types.h>

#include "base/endpoint.h"

/* The inodes of listening sockets. Release them with free(). */
struct listener_inodes {
	uint64_t *inodes;
	size_t count;
};

/* Names the network namespace of @pid; 0 if unknown. */
uint64_t proc_net_namespace(int root_fd, pid_t pid);

/* These two are about the network namespace of @pid. */
bool proc_net_has_address(int root_fd, pid_t pid, const struct in6_addr *address);
struct listener_inodes proc_net_find_listeners(int root_fd, pid_t pid,
					       const struct endpoint *endpoint);

/* Whether @pid has one of them open. */
bool proc_net_owns_listener(int root_fd, pid_t pid, const struct listener_inodes *listeners);

#endif
