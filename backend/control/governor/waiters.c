#include "control/governor/waiters.h"

#include "control/governor/job_list.h"

#define TIMEOUT_NS NS_PER_S

static const char *find_refusal(const struct governor *governor)
{
	enum policy_kind acting = governor->policy.decision.acting;

	if (!governor->is_on)
		return "the governor is off";
	if (governor->settings->dry_run)
		return "this is a dry run";
	if (acting != POLICY_GATE && acting != POLICY_PACE)
		return "the governor does not go by the gate";
	for_each_job(job, governor)
	{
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
	for_each_job(job, governor) if (job->stage != JOB_DETACHED && job->competes &&
					!(job->suspended && job->is_answered)) return false;
	return true;
}

/* An answer may bring a new waiter, who is not owed the same one. */
static void answer_all(struct governor *governor, const char *refusal)
{
	struct governor_waiter *owed = governor->waiters;

	governor->waiters = NULL;
	loop_arm(governor->control->loop, &governor->waiter_timer, TIME_NEVER);
	if (owed)
		owed->link = &owed;
	while (owed) {
		struct governor_waiter *waiter = owed;

		governor_cancel_wait(waiter);
		waiter->done(waiter->context, refusal);
	}
}

void waiters_reply_if_known(struct governor *governor)
{
	if (!governor->waiters)
		return;
	const char *refusal = find_refusal(governor);

	if (refusal || is_all_suspended(governor))
		answer_all(governor, refusal);
	else if (!governor->policy.decision.suspend)
		answer_all(governor, "the request is no longer waiting for the GPU");
}

static void on_timeout(void *governor)
{
	answer_all(governor, "the suspend is taking too long");
}

void waiters_init(struct governor *governor)
{
	governor->waiter_timer = (struct loop_timer){ .handle = on_timeout, .context = governor };
}

void governor_wait(struct governor *governor, struct governor_waiter *waiter)
{
	waiter->next = governor->waiters;
	waiter->link = &governor->waiters;
	if (waiter->next)
		waiter->next->link = &waiter->next;
	else
		loop_arm(governor->control->loop, &governor->waiter_timer,
			 governor_now_ns(governor) + TIMEOUT_NS);
	governor->waiters = waiter;
	waiters_reply_if_known(governor);
}

void governor_cancel_wait(struct governor_waiter *waiter)
{
	if (!waiter->link)
		return;
	*waiter->link = waiter->next;
	if (waiter->next)
		waiter->next->link = waiter->link;
	waiter->link = NULL;
}
