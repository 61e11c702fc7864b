#include "control/governor/waiters.h"

#include "control/governor/job_list.h"

#define PATIENCE_NS NS_PER_S

static const char *find_refusal(const struct governor *governor)
{
	enum policy_kind acting = governor->policy.decision.acting;

	if (!governor->is_on)
		return "the governor is off";
	if (governor->settings->dry_run)
		return "this is a dry run";
	if (acting != POLICY_GATE && acting != POLICY_PACE)
		return "the governor does not go by the gate";
	for_each_ward(ward, governor)
	{
		if (!ward->is_present)
			continue;
		if (!governor->has_online)
			return ward->obstacle;
		if (ward->competes && (ward->stage == WARD_FREE || ward->stage == WARD_LEAVING))
			return "an offline job is not governed";
		if (ward->resting)
			return "an offline job is having its minimum run";
	}
	return NULL;
}

static bool is_all_suspended(const struct governor *governor)
{
	for_each_ward(ward, governor) if (ward->stage != WARD_FREE && ward->competes &&
					  !(ward->suspended && ward->is_answered)) return false;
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

void waiters_settle(struct governor *governor)
{
	if (!governor->waiters)
		return;
	const char *refusal = find_refusal(governor);

	if (refusal || is_all_suspended(governor))
		answer_all(governor, refusal);
	else if (!governor->policy.decision.suspend)
		answer_all(governor, "the request is no longer waiting for the GPU");
}

static void lose_patience(void *governor)
{
	answer_all(governor, "the suspend is taking too long");
}

void waiters_init(struct governor *governor)
{
	governor->waiter_timer =
		(struct loop_timer){ .handle = lose_patience, .context = governor };
}

void governor_wait(struct governor *governor, struct governor_waiter *waiter)
{
	waiter->next = governor->waiters;
	waiter->link = &governor->waiters;
	if (waiter->next)
		waiter->next->link = &waiter->next;
	else
		loop_arm(governor->control->loop, &governor->waiter_timer,
			 governor_now_ns(governor) + PATIENCE_NS);
	governor->waiters = waiter;
	waiters_settle(governor);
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
