/* Starts and ends gputop-qos-net, which does all that touches the network, without privilege. */
#ifndef BASE_NET_HELPER_H
#define BASE_NET_HELPER_H

#include "base/helper_spawn.h"
#include "qos/error.h"

#define NET_PROGRAM "gputop-qos-net"
#define NET_DRAIN_MODE "drain"
/* In the helper: its end of the connection, which blocks, and the descriptor that was passed. */
#define NET_PARENT_FD HELPER_FIRST_FD
#define NET_PASSED_FD (HELPER_FIRST_FD + 1)

/* A zeroed one is not running. */
struct net_helper {
	pid_t pid;
	int fd; /* a stream socket that does not block; the helper exits when it is closed */
};

/* @passed_fd is something that takes privilege to open, or -1. It stays the caller's. */
bool net_helper_start(struct net_helper *helper, const char *mode, int passed_fd,
		      struct error *error);

/* Kills and reaps it, if it runs. @ending, unless NULL, says how it had ended by itself. */
void net_helper_stop(struct net_helper *helper, struct error *ending);

#endif
