/*
 * Decides which latency sources and gate clients count for each service. One that leads to some
 * services' processes is their own. One that leads to no process counts for every service that has
 * none of its own.
 */
#include <string.h>

#include "control/services/discovery.h"
#include "qos/memory.h"

/* Returns whether @group is one that @subject, a source or a gate client, belongs to. */
typedef bool owner_test(const struct discovery *discovery, const struct service_group *group,
			const void *subject);

static bool lists_source(const struct discovery *discovery, const struct service_group *group,
			 const void *source)
{
	(void)discovery;
	return group->section && discovery_section_lists(group->section, source);
}

static bool is_behind_source(const struct discovery *discovery, const struct service_group *group,
			     const void *source)
{
	(void)discovery;
	for_each(member, group->members, group->member_count)
		if (discovery_find_server_depth(*member, source) >= 0)
			return true;
	return false;
}

static bool is_behind_client(const struct discovery *discovery, const struct service_group *group,
			     const void *client)
{
	(void)discovery;
	for_each(member, group->members, group->member_count)
		if (discovery_find_depth(*member, ((const struct process *)client)->id) >= 0)
			return true;
	return false;
}

static bool covers_client(const struct discovery *discovery, const struct service_group *group,
			  const void *client)
{
	(void)discovery;
	return group->section && service_section_covers(group->section, client);
}

static bool has_started_client(const struct discovery *discovery, const struct service_group *group,
			       const void *client)
{
	(void)discovery;
	for_each(member, group->members, group->member_count)
		if (discovery_find_depth(client, (*member)->id) >= 0)
			return true;
	return false;
}

/* A server with several front ends runs them beside its GPU processes, under one listener. */
static bool shares_url_with_client(const struct discovery *discovery,
				   const struct service_group *group, const void *client)
{
	for_each(source, discovery->sources, discovery->source_count)
		if (discovery_find_server_depth(client, source) >= 0 &&
		    is_behind_source(discovery, group, source))
			return true;
	return false;
}

/* In each of these lists, the first test that any group passes decides. */
static owner_test *const source_tests[] = { lists_source, is_behind_source, NULL };
static owner_test *const client_tests[] = { is_behind_client, covers_client, has_started_client,
					    shares_url_with_client, NULL };

/* The services that one source or client counts for. */
struct owners {
	struct service **items;
	size_t count;
};

static struct owners find_owners(struct discovery *discovery, owner_test *const *tests,
				 const void *subject)
{
	struct owners owners = { 0 };

	for (; *tests && !owners.count; tests++)
		for (size_t i = 0; i < discovery->group_count; i++)
			if ((*tests)(discovery, &discovery->groups[i], subject))
				*ARENA_PUSH(&discovery->arena, owners.items, owners.count) =
					&discovery->draft->services[i];
	return owners;
}

/* A section without a process comes last, or its SLOs would judge another service's requests. */
static struct owners list_without_own_source(struct discovery *discovery)
{
	struct owners running = { 0 }, absent = { 0 };

	for_each(service, discovery->draft->services, discovery->draft->service_count) {
		struct owners *owners = service->pid_count ? &running : &absent;

		if (!service->has_own_source)
			*ARENA_PUSH(&discovery->arena, owners->items, owners->count) = service;
	}
	return running.count ? running : absent;
}

static void add_source(struct arena *arena, struct service *service, const char *source)
{
	*ARENA_PUSH(arena, service->sources, service->source_count) = arena_text(arena, source);
}

static bool has_same_clients(const struct service *one, const struct service *other)
{
	return one->gate_client_count == other->gate_client_count &&
	       memcmp(one->gate_clients, other->gate_clients,
		      one->gate_client_count * sizeof(*one->gate_clients)) == 0;
}

/*
 * The source "gate" always has every client's requests. Once those are not all of the same
 * services, each service gets a source with its own.
 */
static void add_gate_sources(struct snapshot *draft)
{
	const struct service *first = NULL;
	bool is_split = false;

	for_each(service, draft->services, draft->service_count) {
		if (!service->gate_client_count)
			continue;
		first = first ? first : service;
		is_split |= !has_same_clients(first, service);
	}
	for_each(service, draft->services, draft->service_count)
		if (service->gate_client_count)
			add_source(draft->arena, service,
				   is_split ? arena_format(draft->arena, GATE_SOURCE_PREFIX "%s",
							   service->name)
					    : GATE_SOURCE);
}

static void mark_own_source(struct owners owners)
{
	for_each(service, owners.items, owners.count)
		(*service)->has_own_source = true;
}

void source_routing_run(struct discovery *discovery)
{
	struct snapshot *draft = discovery->draft;
	struct arena *arena = &discovery->arena;
	struct owners *of_source = arena_array(arena, discovery->source_count, sizeof(*of_source));
	struct owners *of_client = arena_array(arena, discovery->client_count, sizeof(*of_client));

	for (size_t i = 0; i < discovery->source_count; i++) {
		of_source[i] = find_owners(discovery, source_tests, &discovery->sources[i]);
		if (!discovery->sources[i].is_simulated)
			mark_own_source(of_source[i]);
	}
	for (size_t i = 0; i < discovery->client_count; i++) {
		of_client[i] = find_owners(discovery, client_tests, discovery->clients[i]);
		mark_own_source(of_client[i]);
	}
	struct owners others = list_without_own_source(discovery);
	/* On a node with one service, a log or a proxy's page can only be about that one. */
	struct owners only = { &draft->services, 1 };

	for (size_t i = 0; i < discovery->source_count; i++) {
		struct owners owners = of_source[i].count ? of_source[i] : others;

		if (draft->service_count == 1 && !draft->services->configured)
			owners = only;
		for_each(service, owners.items, owners.count)
			add_source(draft->arena, *service, discovery->sources[i].names.shown);
	}
	for (size_t i = 0; i < discovery->client_count; i++) {
		struct owners owners = of_client[i].count ? of_client[i] : others;

		for_each(service, owners.items, owners.count)
			*ARENA_PUSH(draft->arena, (*service)->gate_clients,
				    (*service)->gate_client_count) = discovery->clients[i]->id.pid;
	}
	add_gate_sources(draft);
}
