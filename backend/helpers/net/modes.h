/*
 * The modes of gputop-qos-net, of which main.c runs one after it has given up all privilege. Each
 * gets the socket to its parent and the descriptor that the parent passed, and returns the exit
 * status.
 */
#ifndef HELPERS_NET_MODES_H
#define HELPERS_NET_MODES_H

#include <stdbool.h>

/* @passed_fd is -1 if there is none. */
struct net_mode {
	const char *name;
	int (*run)(int parent_fd, int passed_fd);
	bool outlives_parent; /* otherwise the helper exits as soon as the parent's socket closes */
};

/* Serves the pages that the parent sends as /metrics, on the listening socket @listener_fd. */
int listen_run(int parent_fd, int listener_fd);

/* Fetches a page for each request of the parent. @ca_fd, unless -1, holds the only trusted CAs. */
int fetch_run(int parent_fd, int ca_fd);

/*
 * Once the parent has gone, discards what is written to the FIFO, until no writer is left or
 * another gputop-qos reads it.
 */
int drain_run(int parent_fd, int fifo_fd);

#endif
