/*
 * Reads a process's addresses and listening TCP sockets from /proc/PID/net, for listener_search.c.
 * @root_fd is "/" or a stand-in for it. A file that cannot be read counts as empty.
 */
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

/* Returns the inode of @pid's network namespace, or 0 if that is unknown. */
uint64_t proc_net_namespace(int root_fd, pid_t pid);

/* Returns whether an interface in @pid's network namespace has @address. */
bool proc_net_has_address(int root_fd, pid_t pid, const struct in6_addr *address);
/* Returns the sockets in @pid's network namespace that would accept a connection to @endpoint. */
struct listener_inodes proc_net_find_listeners(int root_fd, pid_t pid,
					       const struct endpoint *endpoint);

/* Returns whether @pid has one of @listeners open. */
bool proc_net_owns_listener(int root_fd, pid_t pid, const struct listener_inodes *listeners);

#endif
