/*
 * The gate's clients as the governor sees them: one for each process, however many connections it
 * has. Each passes its requests on to the services that it counts for, and takes the requests in
 * flight along when those change. governor.h declares what the gate calls. It all runs on the
 * control thread.
 */
#ifndef CONTROL_GOVERNOR_GATE_CLIENTS_H
#define CONTROL_GOVERNOR_GATE_CLIENTS_H

#include "control/governor/service_list.h"

struct client_route {
	struct governed_service *service;
	size_t slot; /* the client's place in that service's policy */
};

struct governor_client {
	struct governor *governor;
	LIST_ENTRY(governor_client) link;
	pid_t pid;
	size_t connections;
	int64_t in_flight;
	int64_t decoding; /* how many of those have had their first token */
	int64_t whole;	  /* how many of the others will get their reply in one piece */
	struct client_route *routes;
	size_t route_count; /* it is never 0 */

	TAILQ_HEAD(, governor_waiter) waiters; /* the oldest is first */
	struct loop_timer waiter_timer;
};

#define for_each_client(item, governor)                                                            \
	for (struct governor_client * (item) = LIST_FIRST(&(governor)->clients); (item);           \
	     (item) = LIST_NEXT(item, link))

/* Has each client count for the services that are listed now. The former ones must still exist. */
void gate_clients_reroute(struct governor *governor);

#endif
