/*
 * The callbacks through which the latency inputs reach the governor and the role rules. Those lie
 * in a higher layer, so monitor/wiring.c fills this in and passes it to latency_set_listener().
 */
#ifndef LATENCY_STORE_LISTENER_H
#define LATENCY_STORE_LISTENER_H

#include "latency/store/gauge_refresh.h"
#include "qos/snapshot.h"

/* The names of one --latency SOURCE. They differ if it is a URL with credentials. */
struct input_name {
	const char *given; /* as the operator wrote it */
	const char *shown; /* the source's name in a snapshot */
};

/* Any callback may be NULL. Each gets `context` as its first argument. */
struct latency_listener {
	void *context;

	/*
	 * Reports the load on each metrics page that was read from @source: the requests in flight,
	 * and the server's running total of generated tokens. It runs on that scraper's thread and
	 * under its lock, so it must not block.
	 */
	void (*scraped)(void *context, const char *source, struct opt_int in_flight,
			struct opt_real tokens, enum gauge_refresh refresh);
	/*
	 * Returns how often scraped() should be called for @source, or TIME_NEVER if the one page
	 * for each snapshot is enough. It runs on the same thread and under the same lock.
	 */
	int64_t (*wanted_interval_ns)(void *context, const char *source);

	/*
	 * Reports the processes that serve the URL @source, in place of those reported for it
	 * before. It runs on the sampler's thread, and may correct the roles in @draft.
	 */
	void (*servers_found)(void *context, const char *source, const struct process_id *servers,
			      size_t count, struct snapshot *draft);
	/*
	 * Sets draft->services, by which each source gets its SLOs and its GPUs. It runs on the
	 * sampler's thread in every pass, after servers_found().
	 */
	void (*find_services)(void *context, const struct input_name *inputs, size_t count,
			      struct snapshot *draft);
};

#endif
