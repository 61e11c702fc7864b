#include "control/governor/gate_clients.h"

#include <stdlib.h>

#include "control/governor/waiters.h"
#include "qos/text.h"

/* Returns whether the client @pid counts for @service. */
typedef bool route_test(const struct governed_service *service, pid_t pid);

static bool lists_client(const struct governed_service *service, pid_t pid)
{
	for_each(client, service->listed->gate_clients, service->listed->gate_client_count)
		if (*client == pid)
			return true;
	return false;
}

static bool is_behind_client(const struct governed_service *service, pid_t pid)
{
	for_each(member, service->listed->pids, service->listed->pid_count) {
		const struct process *process =
			snapshot_process(service->governor->services_snapshot, *member);

		if (*member == pid)
			return true;
		for_each(ancestor, process->ancestors, process->ancestor_count)
			if (ancestor->id.pid == pid && pid > 1)
				return true;
	}
	return false;
}

static bool lacks_own_source(const struct governed_service *service, pid_t pid)
{
	(void)pid;
	return service->listed->gpu_count && !service->listed->has_own_source;
}

static bool is_fallback(const struct governed_service *service, pid_t pid)
{
	(void)pid;
	return service == service->governor->fallback;
}

/*
 * Returns the first test that any service passes. The snapshot lists a new client only a moment
 * later, and its first request must not go unprotected, so the others stand in until then.
 */
static route_test *choose_route_test(const struct governor_client *client)
{
	static route_test *const tests[] = { lists_client, is_behind_client, lacks_own_source };

	for_each(test, tests, ARRAY_SIZE(tests))
		for_each_service(service, client->governor)
			if ((*test)(service, client->pid) &&
			    (service->listed->gpu_count || service->listed->has_own_source))
				return *test;
	return is_fallback;
}

static void report_step(const struct client_route *route, const struct request_progress *request,
			enum request_step step, int64_t now_ns)
{
	route->service->gate_in_flight += (step == REQUEST_BEGIN) - request_step_is_last(step);
	governor_feed(route->service,
		      &(struct policy_event){ POLICY_REQUEST, .request = request, .step = step,
					      .client = route->slot },
		      now_ns);
}

static void report_gate(struct governed_service *service, enum policy_event_type type)
{
	governor_feed(service, &(struct policy_event){ .type = type },
		      governor_now_ns(service->governor));
}

/* Clients beyond the limit share the last place, and so a pace. */
static size_t find_free_slot(const struct governed_service *service)
{
	bool is_taken[POLICY_MAX_CLIENTS] = { 0 };
	size_t slot = 0;

	for_each_client(other, service->governor)
		for_each(route, other->routes, other->route_count)
			is_taken[route->slot] |= route->service == service;
	while (slot < POLICY_MAX_CLIENTS - 1 && is_taken[slot])
		slot++;
	return slot;
}

/* Returns a stand-in for the client's request number @index, which has only its kind. */
static struct request_progress imitate_request(const struct governor_client *client, int64_t index)
{
	return (struct request_progress){
		.tokens = index < client->decoding,
		.is_whole = index >= client->in_flight - client->whole,
	};
}

/* The policy is told of the client's requests in flight as if they had just begun. */
static struct client_route join_service(const struct governor_client *client,
					struct governed_service *service)
{
	struct client_route route = { service, find_free_slot(service) };
	int64_t now_ns = governor_now_ns(client->governor);

	if (!service->client_count++)
		report_gate(service, POLICY_GATE_OPENED);
	for (int64_t i = 0; i < client->in_flight; i++) {
		struct request_progress kind = imitate_request(client, i), request;
		enum request_step step = kind.is_whole ? REQUEST_WHOLE : REQUEST_FIRST;

		request_progress_record(&request, REQUEST_BEGIN, now_ns);
		report_step(&route, &request, REQUEST_BEGIN, now_ns);
		if (!kind.tokens && !kind.is_whole)
			continue;
		request_progress_record(&request, step, now_ns);
		report_step(&route, &request, step, now_ns);
	}
	return route;
}

static void leave_service(const struct governor_client *client, const struct client_route *route)
{
	int64_t now_ns = governor_now_ns(client->governor);

	for (int64_t i = 0; i < client->in_flight; i++) {
		struct request_progress request = imitate_request(client, i);

		report_step(route, &request, REQUEST_LAPSED, now_ns);
	}
	if (!--route->service->client_count)
		report_gate(route->service, POLICY_GATE_CLOSED);
}

static const struct client_route *find_route(const struct client_route *routes, size_t count,
					     const struct governed_service *service)
{
	for_each(route, routes, count)
		if (route->service == service)
			return route;
	return NULL;
}

static void reroute_client(struct governor_client *client)
{
	route_test *counts_for = choose_route_test(client);
	struct client_route *routes = NULL;
	size_t count = 0;

	for_each_service(service, client->governor) {
		if (!counts_for(service, client->pid))
			continue;
		const struct client_route *kept =
			find_route(client->routes, client->route_count, service);
		struct client_route route = kept ? *kept : join_service(client, service);

		*ARRAY_PUSH(routes, count) = route;
	}
	for_each(route, client->routes, client->route_count)
		if (!find_route(routes, count, route->service))
			leave_service(client, route);
	free(client->routes);
	client->routes = routes;
	client->route_count = count;
}

void gate_clients_reroute(struct governor *governor)
{
	for_each_client(client, governor)
		reroute_client(client);
}

struct governor_client *governor_client_open(struct governor *governor, pid_t pid)
{
	for_each_client(known, governor) {
		if (known->pid == pid) {
			known->connections++;
			return known;
		}
	}
	struct governor_client *client = memory_alloc(1, sizeof(*client));

	*client = (struct governor_client){ .governor = governor, .pid = pid, .connections = 1 };
	waiters_init(client);
	reroute_client(client);
	LIST_INSERT_HEAD(&governor->clients, client, link);
	return client;
}

void governor_client_close(struct governor_client *client)
{
	if (--client->connections)
		return;
	LIST_REMOVE(client, link);
	loop_arm(client->governor->loop, &client->waiter_timer, TIME_NEVER);
	for_each(route, client->routes, client->route_count)
		leave_service(client, route);
	free(client->routes);
	free(client);
}

void governor_report_request(struct governor_client *client, const struct request_progress *request,
			     enum request_step step, int64_t now_ns)
{
	if (step == REQUEST_BEGIN) {
		client->in_flight++;
	} else if (request_step_is_last(step)) {
		client->in_flight--;
		client->decoding -= request->tokens > 0;
		client->whole -= request->is_whole && !request->tokens;
	} else if (step == REQUEST_WHOLE) {
		client->whole++;
	} else if (step != REQUEST_DISCARD && request->tokens == 1) {
		client->decoding++;
		client->whole -= request->is_whole;
	}
	for_each(route, client->routes, client->route_count)
		report_step(route, request, step, now_ns);
}

bool governor_client_next_source(const struct governor_client *client, size_t *place,
				 struct gate_source *source)
{
	while (*place < client->route_count) {
		const struct governed_service *service = client->routes[(*place)++].service;

		for_each(name, service->listed->sources, service->listed->source_count) {
			if (text_equal(text_after(*name, GATE_SOURCE_PREFIX),
				       service->listed->name)) {
				*source = (struct gate_source){ *name, service->gate_in_flight };
				return true;
			}
		}
	}
	return false;
}
