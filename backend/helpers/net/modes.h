/* What gputop-qos-net can do. Each runs without privilege, and returns the exit status. */
#ifndef HELPERS_NET_MODES_H
#define HELPERS_NET_MODES_H

#include <stdbool.h>

/* @passed_fd is -1 if there is none. */
struct net_mode {
	const char *name;
	int (*run)(int parent_fd, int passed_fd);
	bool outlives_parent;
};

int listen_run(int parent_fd, int listener_fd);

/* Fetches a page for each request of the parent. @ca_fd, unless -1, holds the only trusted CAs. */
int fetch_run(int parent_fd, int ca_fd);

/* Once the parent has gone, discards what is written until no writer is left or another reads. */
int drain_run(int parent_fd, int fifo_fd);

#endif
