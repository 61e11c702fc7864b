/* Which of the GPU processes and their ancestors serve an address. It never walks all of /proc. */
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
 * The @candidates that listen at @peer as process @self sees it: directly, at a container's own
 * address, or through docker-proxy.
 */
struct process_ids listener_search_run(int root_fd, pid_t self, const struct endpoint *peer,
				       const struct process_ids *candidates);

#endif
