/*
 * Starts and ends gputop-qos-net, the helper that does all that touches the network, without
 * privilege. It is in base/ because both latency/ and export/ run it.
 */
#ifndef BASE_NET_HELPER_H
#define BASE_NET_HELPER_H

#include "base/child.h"

#define NET_PROGRAM "gputop-qos-net"
/* In this mode it keeps a FIFO open after we have gone, so that the writer gets no SIGPIPE. */
#define NET_DRAIN_MODE "drain"

/*
 * Starts it as "gputop-qos-net VERSION MODE [passed]". @passed_fd is something that takes privilege
 * to open, or -1; the helper gets a copy of it.
 */
bool net_helper_start(struct child *helper, const char *mode, int passed_fd, struct error *error);

/* Kills and reaps it, if it runs. Unless @ending is NULL, it is set to how the helper ended. */
void net_helper_stop(struct child *helper, struct error *ending);

#endif
