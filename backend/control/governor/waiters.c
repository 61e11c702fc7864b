#include "control/governor/waiters.h"

#include "control/governor/job_list.h"

/* Each waiter is refused this long after it began to wait. */
#define TIMEOUT_NS NS_PER_S

/* Returns why waiting would not get the offline queues off the GPU, or NULL if it should. */
static const char *find_refusal(const struct governor *governor)
{
	enum policy_kind acting = governor->policy.decision.acting;

	if (!governor->is_on)
		return "the governor is off";
	if (governor_settings(governor)->dry_run)
		return "this is a dry run";
	if (acting != POLICY_GATE && acting != POLICY_PACE)
		return "the governor does not go by the gate";
	for_each_job(job, governor) {
		if (!job->is_present)
			continue;
		if (!governor->has_online)
			return job->obstacle;
		if (job->competes && (job->stage == JOB_DETACHED || job->stage == JOB_LEAVING))
			return "an offline job is not governed";
		if (job->in_min_run)
			return "an offline job is having its minimum run";
	}
	return NULL;
}

static bool is_all_suspended(const struct governor *governor)
{
	for_each_job(job, governor)
		if (job->stage != JOB_DETACHED && job->competes &&
		    !(job->suspended && job->is_confirmed))
			return false;
	return true;
}

/*
 * Replies to the waiters that are due by @deadline_ns, oldest first. A callback must not add or
 * cancel a waiter, so the list cannot change under this loop.
 */
static void reply_to_waiters(struct governor *governor, int64_t deadline_ns, const char *refusal)
{
	struct governor_waiter *waiter;

	while ((waiter = TAILQ_FIRST(&governor->waiters)) && waiter->deadline_ns <= deadline_ns) {
		governor_cancel_wait(waiter);
		waiter->done(waiter->context, refusal);
	}
	loop_arm(governor->loop, &governor->waiter_timer,
		 waiter ? waiter->deadline_ns : TIME_NEVER);
}

void waiters_reply_if_known(struct governor *governor)
{
	if (TAILQ_EMPTY(&governor->waiters))
		return;
	const char *refusal = find_refusal(governor);

	if (refusal || is_all_suspended(governor))
		reply_to_waiters(governor, TIME_NEVER, refusal);
	else if (!governor->policy.decision.suspend)
		reply_to_waiters(governor, TIME_NEVER,
				 "the request is no longer waiting for the GPU");
}

static void on_timeout(void *governor)
{
	reply_to_waiters(governor, governor_now_ns(governor), "the suspend is taking too long");
}

void waiters_init(struct governor *governor)
{
	TAILQ_INIT(&governor->waiters);
	governor->waiter_timer = (struct loop_timer){ .handle = on_timeout, .context = governor };
}

void governor_wait(struct governor *governor, struct governor_waiter *waiter)
{
	waiter->governor = governor;
	waiter->deadline_ns = governor_now_ns(governor) + TIMEOUT_NS;
	if (TAILQ_EMPTY(&governor->waiters))
		loop_arm(governor->loop, &governor->waiter_timer, waiter->deadline_ns);
	TAILQ_INSERT_TAIL(&governor->waiters, waiter, link);
	waiters_reply_if_known(governor);
}

void governor_cancel_wait(struct governor_waiter *waiter)
{
	if (waiter->governor)
		TAILQ_REMOVE(&waiter->governor->waiters, waiter, link);
	waiter->governor = NULL;
}
