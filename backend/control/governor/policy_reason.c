#include "control/governor/policy_reason.h"

/* A request's work reaches the queues within this time, once it has been parsed and tokenised. */
#define ARRIVAL_TO_WORK_NS (50 * NS_PER_MS)

/* Returns whether @due_ns lies ahead, and if so has the decision made again then. */
static bool is_before(struct policy_decision *decision, int64_t due_ns, int64_t now_ns)
{
	if (now_ns < due_ns)
		decision->next_ns = MIN(decision->next_ns, due_ns);
	return now_ns < due_ns;
}

static bool has_slice_now(struct policy *policy, struct policy_decision *decision, int64_t now_ns)
{
	int64_t next_ns;

	if (now_ns >= policy->duty.release_ns)
		return false;
	bool runs = policy_duty_advance(&policy->duty, policy->toggle_ns, now_ns, &next_ns);

	decision->next_ns = MIN(decision->next_ns, next_ns);
	return runs;
}

static enum policy_reason decide_by_token_counter(const struct policy_gauge *gauge, bool has_budget)
{
	if (!has_budget)
		return REASON_BUDGET;
	if (!gauge->has_tokens)
		return REASON_NO_TOKENS;
	return gauge->lag.is_late ? REASON_LATE : REASON_ON_PACE;
}

/*
 * Paces a busy service by its pages' token counters, or returns REASON_NO_SIGNAL if it has none.
 * Tokens count only if they came after the present work began, and if the page says how many
 * requests share them.
 */
static enum policy_reason pace_busy_queues(const struct policy *policy,
					   struct policy_decision *decision, int64_t now_ns)
{
	enum policy_reason reason = REASON_NO_SIGNAL;
	bool has_counter = false;

	for_each(gauge, policy->gauges, policy->gauge_count) {
		if (!gauge->is_paced || !is_before(decision, gauge->stale_ns, now_ns))
			continue;
		has_counter = true;
		if (gauge->in_flight && !gauge->is_stuck &&
		    gauge->scraped_ns > policy->activity.work_began_ns)
			reason = MAX(reason,
				     decide_by_token_counter(gauge, !policy->budget.is_half_spent));
	}
	return has_counter && reason == REASON_NO_SIGNAL ? REASON_NO_TOKENS : reason;
}

static enum policy_reason decide_by_queues(struct policy *policy, struct policy_decision *decision,
					   int64_t now_ns)
{
	const struct policy_activity *activity = &policy->activity;

	if (activity->state == QUEUES_IDLE &&
	    !(policy->decision.suspend &&
	      is_before(decision, policy_activity_idle_from_ns(activity), now_ns)))
		return REASON_QUEUES_IDLE;
	enum policy_reason paced = pace_busy_queues(policy, decision, now_ns);

	if (paced != REASON_NO_SIGNAL)
		return paced;
	return has_slice_now(policy, decision, now_ns) ? REASON_SLICE : REASON_QUEUES_BUSY;
}

/* The gate shows nothing of a reply that is not streamed, so the queues speak for it. */
static enum policy_reason decide_for_whole_replies(struct policy *policy,
						   const struct policy_gate *gate,
						   struct policy_decision *decision, int64_t now_ns)
{
	if (policy->activity.state == QUEUES_UNKNOWN ||
	    is_before(decision, gate->begin_ns + ARRIVAL_TO_WORK_NS, now_ns))
		return REASON_IN_FLIGHT;
	return decide_by_queues(policy, decision, now_ns);
}

static enum policy_reason decide_by_gate(struct policy *policy, const struct policy_gate *gate,
					 struct policy_decision *decision, int64_t now_ns)
{
	if (!gate->in_flight)
		return REASON_IDLE;
	if (decision->acting == POLICY_GATE)
		return REASON_IN_FLIGHT;
	if (gate->decoding + gate->whole < gate->in_flight)
		return REASON_FIRST_TOKEN;
	/* Otherwise whole replies are made in the same steps as the streams, whose pace is seen. */
	if (!gate->decoding)
		return decide_for_whole_replies(policy, gate, decision, now_ns);
	if (policy->budget.is_exceeded)
		return REASON_BUDGET;
	if (gate->lag.is_late)
		return REASON_LATE;
	return is_before(decision, policy_gate_overdue_ns(gate, &policy->config), now_ns)
		       ? REASON_ON_PACE
		       : REASON_NO_TOKENS;
}

/* Offline work is suspended if any one client needs that. */
static enum policy_reason decide_by_gates(struct policy *policy, struct policy_decision *decision,
					  int64_t now_ns)
{
	enum policy_reason reason = REASON_IDLE;

	for_each(gate, policy->gates, policy->gate_count) {
		enum policy_reason own = decide_by_gate(policy, gate, decision, now_ns);

		reason = MAX(reason, own);
	}
	return reason;
}

static enum policy_reason decide_by_gauge(const struct policy *policy,
					  const struct policy_gauge *gauge,
					  struct policy_decision *decision, int64_t now_ns)
{
	if (!is_before(decision, policy_gauge_silent_from_ns(gauge), now_ns))
		return REASON_PAGE_SILENT;
	if (gauge->is_stuck)
		return REASON_GAUGE_STUCK;
	/* Tokens give away the requests that a seldom written gauge has not counted yet. */
	if (!gauge->in_flight)
		return gauge->has_tokens && gauge->refresh == GAUGE_EVERY_40_STEPS
			       ? REASON_IN_FLIGHT
			       : REASON_IDLE;
	return gauge->is_paced ? decide_by_token_counter(gauge, !policy->budget.is_exceeded)
			       : REASON_IN_FLIGHT;
}

/*
 * Offline work is suspended if any one server needs that. A page that cannot show a prompt is
 * believed to be idle only while requests meet their SLO. After that the duty cycle decides.
 */
static enum policy_reason decide_by_gauges(struct policy *policy, struct policy_decision *decision,
					   int64_t now_ns)
{
	enum policy_reason reason = REASON_IDLE;

	for_each(gauge, policy->gauges, policy->gauge_count) {
		if (!is_before(decision, gauge->stale_ns, now_ns))
			continue;
		enum policy_reason own = decide_by_gauge(policy, gauge, decision, now_ns);

		reason = MAX(reason, own);
	}
	if (reason < REASON_ON_PACE && policy->budget.is_half_spent &&
	    policy_has_blind_gauge(policy, now_ns) && now_ns < policy->duty.release_ns)
		return has_slice_now(policy, decision, now_ns) ? REASON_SLICE
							       : REASON_BETWEEN_SLICES;
	return reason;
}

enum policy_reason policy_reason_find(struct policy *policy, struct policy_decision *decision,
				      int64_t now_ns)
{
	switch (decision->acting) {
	case POLICY_GATE:
	case POLICY_PACE:
		return decide_by_gates(policy, decision, now_ns);
	case POLICY_ACTIVITY:
		return decide_by_queues(policy, decision, now_ns);
	case POLICY_GAUGE:
		return decide_by_gauges(policy, decision, now_ns);
	case POLICY_DUTY:
		return has_slice_now(policy, decision, now_ns) ? REASON_SLICE
							       : REASON_BETWEEN_SLICES;
	default:
		return is_before(decision, policy->signal_lost_until_ns, now_ns)
			       ? REASON_LOST_WHILE_BUSY
			       : REASON_NO_SIGNAL;
	}
}
