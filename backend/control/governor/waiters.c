#include "control/governor/waiters.h"

#include "control/governor/gate_clients.h"
#include "control/governor/job_list.h"

/* Each waiter is refused this long after it began to wait. */
#define TIMEOUT_NS NS_PER_S

/* What the services of one client add up to. */
struct client_needs {
	bool is_protected, goes_by_gate, wants_suspend;
	struct gpu_set gpus; /* of those that go by the gate */
};

static struct client_needs find_needs(const struct governor_client *client)
{
	struct client_needs needs = { 0 };

	for_each(route, client->routes, client->route_count) {
		const struct policy_decision *decision = &route->service->policy.decision;

		if (route->service->is_off)
			continue;
		needs.is_protected = true;
		if (decision->acting != POLICY_GATE && decision->acting != POLICY_PACE)
			continue;
		needs.goes_by_gate = true;
		needs.wants_suspend |= decision->suspend;
		gpu_set_add_all(&needs.gpus, route->service->gpus);
	}
	return needs;
}

/* Returns why waiting would not get the offline queues off the GPU, or NULL if it should. */
static const char *find_refusal(const struct governor *governor, const struct client_needs *needs)
{
	if (!governor->is_on || !needs->is_protected)
		return "the governor is off";
	if (governor_settings(governor)->dry_run)
		return "this is a dry run";
	if (!needs->goes_by_gate)
		return "the governor does not go by the gate";
	for_each_job(job, governor) {
		if (!job->is_present)
			continue;
		if (!governor->has_online)
			return job->obstacle;
		if (!gpu_set_overlaps(&job->gpus, &needs->gpus))
			continue;
		if (job->stage == JOB_DETACHED || job->stage == JOB_LEAVING)
			return "an offline job is not governed";
		if (job->in_min_run)
			return "an offline job is having its minimum run";
	}
	return NULL;
}

static bool is_all_suspended(const struct governor *governor, const struct gpu_set *gpus)
{
	for_each_job(job, governor)
		if (job->stage != JOB_DETACHED && gpu_set_overlaps(&job->gpus, gpus) &&
		    !(job->suspended && job->is_confirmed))
			return false;
	return true;
}

/*
 * Replies to the waiters that are due by @deadline_ns, oldest first. A callback must not add or
 * cancel a waiter, so the list cannot change under this loop.
 */
static void reply_to_waiters(struct governor_client *client, int64_t deadline_ns,
			     const char *refusal)
{
	struct governor_waiter *waiter;

	while ((waiter = TAILQ_FIRST(&client->waiters)) && waiter->deadline_ns <= deadline_ns) {
		governor_cancel_wait(waiter);
		waiter->done(waiter->context, refusal);
	}
	loop_arm(client->governor->loop, &client->waiter_timer,
		 waiter ? waiter->deadline_ns : TIME_NEVER);
}

static void reply_to_client_if_known(struct governor_client *client)
{
	struct client_needs needs = find_needs(client);
	const char *refusal = find_refusal(client->governor, &needs);

	if (refusal || is_all_suspended(client->governor, &needs.gpus))
		reply_to_waiters(client, TIME_NEVER, refusal);
	else if (!needs.wants_suspend)
		reply_to_waiters(client, TIME_NEVER,
				 "the request is no longer waiting for the GPU");
}

void waiters_reply_if_known(struct governor *governor)
{
	for_each_client(client, governor)
		if (!TAILQ_EMPTY(&client->waiters))
			reply_to_client_if_known(client);
}

static void on_timeout(void *context)
{
	struct governor_client *client = context;

	reply_to_waiters(client, governor_now_ns(client->governor),
			 "the suspend is taking too long");
}

void waiters_init(struct governor_client *client)
{
	TAILQ_INIT(&client->waiters);
	client->waiter_timer = (struct loop_timer){ .handle = on_timeout, .context = client };
}

void governor_wait(struct governor_client *client, struct governor_waiter *waiter)
{
	waiter->client = client;
	waiter->deadline_ns = governor_now_ns(client->governor) + TIMEOUT_NS;
	if (TAILQ_EMPTY(&client->waiters))
		loop_arm(client->governor->loop, &client->waiter_timer, waiter->deadline_ns);
	TAILQ_INSERT_TAIL(&client->waiters, waiter, link);
	reply_to_client_if_known(client);
}

void governor_cancel_wait(struct governor_waiter *waiter)
{
	if (waiter->client)
		TAILQ_REMOVE(&waiter->client->waiters, waiter, link);
	waiter->client = NULL;
}
