/*
 * Finds which of the GPU processes and their ancestors listen on a TCP address, for url_owner.c.
 * It never walks all of /proc, but what it reads can block, so it runs on a worker.
 */
#ifndef LATENCY_DISCOVER_LISTENER_SEARCH_H
#define LATENCY_DISCOVER_LISTENER_SEARCH_H

#include <stddef.h>

#include "base/endpoint.h"
#include "qos/process_id.h"

struct process_ids {
	struct process_id *items; /* release them with free() */
	size_t count;
};

/*
 * Returns the @candidates that a connection from process @self to @peer would reach: directly, at
 * a container's own address, or through docker-proxy. @root_fd is "/" or a stand-in for it.
 */
struct process_ids listener_search_run(int root_fd, pid_t self, const struct endpoint *peer,
				       const struct process_ids *candidates);

#endif
