#include "control/services/services.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "control/services/discovery.h"
#include "control/services/service_slos.h"
#include "qos/memory.h"
#include "qos/text.h"

/* The processes behind one latency source. */
struct source_servers {
	char *source;
	struct process_id *servers;
	size_t count;
	bool is_simulated;
};

struct services {
	struct source slo_source;
	struct service_config *config;
	struct source_servers *behind;
	size_t behind_count;
	const struct snapshot *peers; /* of the gate, or NULL */
	/* A reference to newer peers that the sampler has not picked up yet, or NULL. */
	_Atomic(const struct snapshot *) offered_peers;
};

static void fill_slos(struct source *source, struct snapshot *draft,
		      const struct sample_request *request)
{
	(void)source;
	(void)request;
	service_slos_fill(draft);
}

struct services *services_new(struct service_config *config)
{
	struct services *services = memory_alloc(1, sizeof(*services));

	services->slo_source.fill = fill_slos;
	services->config = config;
	return services;
}

void services_free(struct services *services)
{
	for_each(entry, services->behind, services->behind_count) {
		free(entry->source);
		free(entry->servers);
	}
	free(services->behind);
	service_config_free(services->config);
	snapshot_release(services->peers);
	snapshot_release(services->offered_peers);
	free(services);
}

void services_set_config(struct services *services, struct service_config *config)
{
	service_config_free(services->config);
	services->config = config;
}

struct source *services_slo_source(struct services *services)
{
	return &services->slo_source;
}

static struct source_servers *find_servers(const struct services *services, const char *source)
{
	for_each(entry, services->behind, services->behind_count)
		if (text_equal(entry->source, source))
			return entry;
	return NULL;
}

void services_set_servers(struct services *services, const char *source,
			  const struct process_id *servers, size_t count)
{
	struct source_servers *entry = find_servers(services, source);

	if (!entry) {
		entry = ARRAY_PUSH(services->behind, services->behind_count);
		entry->source = memory_copy_text(source);
	}
	entry->count = 0;
	for_each(server, servers, count)
		*ARRAY_PUSH(entry->servers, entry->count) = *server;
}

void services_add_simulated_source(struct services *services, const char *source,
				   struct process_id server)
{
	services_set_servers(services, source, &server, 1);
	find_servers(services, source)->is_simulated = true;
}

void services_offer_gate_peers(struct services *services, const struct snapshot *peers)
{
	snapshot_release(atomic_exchange(&services->offered_peers, snapshot_retain(peers)));
}

static void list_gate_clients(struct services *services, struct discovery *discovery)
{
	const struct snapshot *newer = atomic_exchange(&services->offered_peers, NULL);

	if (newer) {
		snapshot_release(services->peers);
		services->peers = newer;
	}
	if (!services->peers)
		return;
	for_each(peer, services->peers->processes, services->peers->process_count)
		if (peer->role != ROLE_OFFLINE)
			*ARENA_PUSH(&discovery->arena, discovery->clients,
				    discovery->client_count) = peer;
}

static void list_source(struct discovery *discovery, struct input_name names,
			const struct source_servers *behind)
{
	struct known_source *source =
		ARENA_PUSH(&discovery->arena, discovery->sources, discovery->source_count);

	source->names = names;
	if (!behind)
		return;
	source->servers = behind->servers;
	source->server_count = behind->count;
	source->is_simulated = behind->is_simulated;
}

static void add_objectives(struct arena *arena, struct service *service,
			   const struct objectives *objectives)
{
	for_each(objective, objectives->items, objectives->count)
		*ARENA_PUSH(arena, service->objectives, service->objective_count) =
			arena_text(arena, *objective);
}

static void add_service(struct discovery *discovery, const struct service_group *group)
{
	struct snapshot *draft = discovery->draft;
	struct service *service = ARENA_PUSH(draft->arena, draft->services, draft->service_count);
	const struct service_section *section = group->section;
	struct gpu_set gpus = { 0 };

	service->name = arena_text(draft->arena, group->name);
	service->configured = section != NULL;
	service->configured_policy = section ? arena_text(draft->arena, section->policy) : NULL;
	add_objectives(draft->arena, service,
		       section ? &section->objectives : &discovery->config->objectives);
	for_each(member, group->members, group->member_count) {
		(*member)->service = service->name;
		*ARENA_PUSH(draft->arena, service->pids, service->pid_count) = (*member)->id.pid;
		gpu_set_add_all(&gpus, snapshot_process_gpus(draft, *member));
	}
	for (size_t index = 0; index < draft->gpu_count; index++)
		if (gpu_set_has(&gpus, index))
			*ARENA_PUSH(draft->arena, service->gpus, service->gpu_count) = (int)index;
}

static void list_sharing_processes(struct discovery *discovery)
{
	struct snapshot *draft = discovery->draft;
	struct gpu_set *of_service =
		arena_array(&discovery->arena, draft->service_count, sizeof(*of_service));

	for (size_t i = 0; i < draft->service_count; i++)
		of_service[i] = service_gpus(&draft->services[i]);
	for_each(process, draft->processes, draft->process_count) {
		struct gpu_set gpus = snapshot_process_gpus(draft, process);

		for (size_t i = 0; i < draft->service_count; i++) {
			struct service *service = &draft->services[i];

			if (process->service != service->name &&
			    gpu_set_overlaps(&gpus, &of_service[i]))
				*ARENA_PUSH(draft->arena, service->shares_with,
					    service->shares_with_count) = process->id.pid;
		}
	}
}

void services_find(struct services *services, const struct input_name *inputs, size_t count,
		   struct snapshot *draft)
{
	struct discovery discovery = { .draft = draft, .config = services->config };

	for_each(entry, services->behind, services->behind_count)
		if (entry->is_simulated)
			list_source(&discovery, (struct input_name){ entry->source, entry->source },
				    entry);
	for_each(input, inputs, count)
		list_source(&discovery, *input, find_servers(services, input->shown));
	list_gate_clients(services, &discovery);
	grouping_run(&discovery);
	naming_run(&discovery);
	for_each(group, discovery.groups, discovery.group_count)
		add_service(&discovery, group);
	list_sharing_processes(&discovery);
	source_routing_run(&discovery);
	arena_clear(&discovery.arena);
}
