#include "control/governor/service_list.h"

#include <stdlib.h>

#include "control/governor/gate_clients.h"
#include "control/governor/job_list.h"
#include "control/governor/service_polling.h"
#include "qos/text.h"

static const struct service no_service;

void governor_feed(struct governed_service *service, const struct policy_event *event,
		   int64_t now_ns)
{
	struct governor *governor = service->governor;
	struct policy_decision before = service->policy.decision;
	struct policy_decision decision = policy_step(&service->policy, event, now_ns);

	if (!governor->is_on)
		return;
	if (decision.suspend != before.suspend && !governor->is_updating_services)
		job_list_apply_decisions(governor);
	if (!before.suspend || decision.acting != POLICY_ACTIVITY)
		service->busy_since_ns = now_ns;
	if (decision.acting || before.acting)
		service->signal_seen_ns = now_ns;
	/* Most events only postpone the next decision. A timer that fires early does no harm. */
	if (!service->decision_timer.armed || decision.next_ns < service->decision_timer.due_ns)
		loop_arm(governor->loop, &service->decision_timer, decision.next_ns);
}

static void run_policy(void *context)
{
	struct governed_service *service = context;

	governor_feed(service, &(struct policy_event){ .type = POLICY_TICK },
		      governor_now_ns(service->governor));
}

void service_list_tick(struct governor *governor)
{
	for_each_service(service, governor)
		run_policy(service);
}

struct governed_service *service_list_find_needing(const struct governor *governor,
						   const struct gpu_set *gpus)
{
	for_each_service(service, governor)
		if (service->policy.decision.suspend && governed_service_uses(service, gpus))
			return service;
	return NULL;
}

const char *governed_service_label(const struct governed_service *service, const char *text,
				   struct arena *arena)
{
	if (!service->listed->name || service->governor->services_snapshot->service_count < 2)
		return text;
	return arena_format(arena, "%s: %s", service->listed->name, text);
}

static struct governed_service *new_service(struct governor *governor)
{
	struct governed_service *service = memory_alloc(1, sizeof(*service));

	service->governor = governor;
	service->listed = &no_service;
	service->signal_seen_ns = governor_now_ns(governor);
	service->decision_timer = (struct loop_timer){ .handle = run_policy, .context = service };
	policy_init(&service->policy, &governor->config);
	service_polling_init(service);
	return service;
}

static void free_services(struct governor *governor, struct governed_services *list)
{
	for (struct governed_service *service = TAILQ_FIRST(list), *next; service; service = next) {
		next = TAILQ_NEXT(service, link);
		loop_arm(governor->loop, &service->decision_timer, TIME_NEVER);
		service_queues_stop(&service->queues);
		for_each(name, service->gauge_names, POLICY_MAX_GAUGES)
			free(*name);
		free(service);
	}
	TAILQ_INIT(list);
}

/* The policy and the SLOs have been checked before they came into the snapshot. */
static void configure_policy(struct governed_service *service)
{
	const struct service *listed = service->listed;
	struct policy_config config = service->governor->config;
	struct error ignored;

	service->is_off = service->governor->protects_only_sections;
	if (listed->configured_policy &&
	    policy_config_parse_kind(listed->configured_policy, &config.kind, &ignored))
		service->is_off = config.kind == POLICY_OFF;
	if (service->is_off)
		config.kind = POLICY_AUTO;
	if (listed->configured) {
		struct settings own = *governor_settings(service->governor);

		own.slo =
			(struct text_list){ (char **)listed->objectives, listed->objective_count };
		for_each(limit_ns, config.limits_ns, METRIC_COUNT)
			*limit_ns = 0;
		policy_config_read(&own, &config, &ignored);
	}
	/* Misses of other limits say nothing of the new ones. */
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		if (config.limits_ns[metric] != service->policy.config.limits_ns[metric])
			service->policy.budget = (struct miss_budget){ 0 };
	service->policy.config = config;
}

/* A page that has turned out to be another service's must not count as one that went silent. */
static void forget_foreign_gauges(struct governed_service *service)
{
	for (size_t i = 0; i < POLICY_MAX_GAUGES; i++) {
		char **name = &service->gauge_names[i];

		if (!*name || service_has_source(service->listed, *name))
			continue;
		free(*name);
		*name = NULL;
		service->policy.gauges[i] = (struct policy_gauge){ 0 };
	}
}

/* A service keeps its state when it is renamed, because of a namesake or a new section. */
static struct governed_service *find_earlier_state(const struct governed_services *earlier,
						   const struct snapshot *snapshot,
						   const struct service *listed)
{
	struct governed_service *service;

	TAILQ_FOREACH(service, earlier, link)
		if (text_equal(service->listed->name, listed->name))
			return service;
	TAILQ_FOREACH(service, earlier, link)
		if (listed->pid_count && service_has_process(service->listed, listed->pids[0]) &&
		    !snapshot_service(snapshot, service->listed->name))
			return service;
	return NULL;
}

static void add_listed_service(struct governor *governor, struct governed_services *earlier,
			       const struct service *listed)
{
	struct governed_service *service =
		find_earlier_state(earlier, governor->services_snapshot, listed);

	if (service)
		TAILQ_REMOVE(earlier, service, link);
	else
		service = new_service(governor);
	TAILQ_INSERT_BEFORE(governor->fallback, service, link);
	service->listed = listed;
	service->has_new_snapshot = true;
	service->gpus = service_gpus(listed);
	configure_policy(service);
	forget_foreign_gauges(service);
	if (!service->is_off)
		gpu_set_add_all(&governor->fallback->gpus, service->gpus);
}

void service_list_update(struct governor *governor)
{
	const struct snapshot *before = governor->services_snapshot;
	const struct snapshot *snapshot = snapshot_retain(control_snapshot(governor->control));
	struct governed_services earlier = TAILQ_HEAD_INITIALIZER(earlier);

	governor->is_updating_services = true;
	governor->services_snapshot = snapshot;
	TAILQ_REMOVE(&governor->services, governor->fallback, link);
	TAILQ_CONCAT(&earlier, &governor->services, link);
	TAILQ_INSERT_TAIL(&governor->services, governor->fallback, link);
	governor->fallback->gpus = (struct gpu_set){ 0 };
	governor->fallback->policy.config = governor->config;
	for_each(listed, snapshot->services, snapshot->service_count)
		add_listed_service(governor, &earlier, listed);
	gate_clients_reroute(governor);
	free_services(governor, &earlier);
	snapshot_release(before);
	service_list_tick(governor);
	governor->is_updating_services = false;
}

void service_list_init(struct governor *governor)
{
	TAILQ_INIT(&governor->services);
	governor->services_snapshot = draft_new();
	governor->fallback = new_service(governor);
	TAILQ_INSERT_TAIL(&governor->services, governor->fallback, link);
}

void service_list_free(struct governor *governor)
{
	free_services(governor, &governor->services);
	snapshot_release(governor->services_snapshot);
}
