/*
 * The governor's state for each service. The list follows snapshot->services, which also says what
 * each service's SLOs, policy and sources are. Every service runs a policy of its own, and a job is
 * suspended while any service on one of its GPUs decides so. It all runs on the control thread.
 */
#ifndef CONTROL_GOVERNOR_SERVICE_LIST_H
#define CONTROL_GOVERNOR_SERVICE_LIST_H

#include "control/activity/service_queues.h"
#include "control/governor/state.h"

struct governed_service {
	struct governor *governor;
	TAILQ_ENTRY(governed_service) link;
	/*
	 * This is its entry in governor->services_snapshot. The fallback service (see state.h) has
	 * an empty one, with no name and no processes.
	 */
	const struct service *listed;
	struct gpu_set gpus;
	bool is_off; /* its `governor` is off, so no job is suspended for it */

	struct policy policy;
	struct loop_timer decision_timer;     /* runs the policy again when it asked to be */
	char *gauge_names[POLICY_MAX_GAUGES]; /* the source behind each of policy.gauges, or NULL */
	size_t client_count;		      /* the gate clients that count for it */
	int64_t gate_in_flight;		      /* and their requests */
	int64_t signal_seen_ns;		      /* when its policy last had a signal */
	unsigned alarm;			      /* the enum alarm_kind that is raised for it */
	int64_t busy_since_ns;	 /* since when `activity` has kept the jobs suspended */
	double uncounted_misses; /* the fraction that service_latencies.c carries over */

	/* service_polling.c keeps these. */
	struct service_queues queues;
	struct gpu_set polled_gpus;
	bool has_new_snapshot; /* `queues` has not followed `listed` yet */
	pid_t stuck_pid;       /* the last process that had a stuck queue, or 0 */
	int64_t stuck_seen_ns;
};

/* This includes the fallback service, which is last. The body must not remove @item. */
#define for_each_service(item, governor)                                                           \
	for (struct governed_service * (item) = TAILQ_FIRST(&(governor)->services); (item);        \
	     (item) = TAILQ_NEXT(item, link))

/* Makes the list with only the fallback service in it. */
void service_list_init(struct governor *governor);
void service_list_free(struct governor *governor);

/*
 * Adds, changes and removes services to fit the last snapshot and the settings. No job is toggled,
 * so that one whose service was only renamed stays suspended: job_list_update() must follow.
 */
void service_list_update(struct governor *governor);

/* Runs the service's policy on @event and, while the governor is on, carries out its decision. */
void governor_feed(struct governed_service *service, const struct policy_event *event,
		   int64_t now_ns);
/* Runs every policy. */
void service_list_tick(struct governor *governor);

/* Returns whether the service is protected, and on one of @gpus. */
static inline bool governed_service_uses(const struct governed_service *service,
					 const struct gpu_set *gpus)
{
	return !service->is_off && gpu_set_overlaps(&service->gpus, gpus);
}

/* Returns a service on one of @gpus that wants offline work suspended now, or NULL. */
struct governed_service *service_list_find_needing(const struct governor *governor,
						   const struct gpu_set *gpus);

/* Returns @text, with the service's name in front if the node has several services. */
const char *governed_service_label(const struct governed_service *service, const char *text,
				   struct arena *arena);

#endif
