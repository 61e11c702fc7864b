#include "control/governor/policy.h"

/* Toggles may stall the GPU for a tenth of the time, after a burst. */
#define TOGGLE_SPACING 10
#define BURST_TOGGLES 20
/* A resume pays for the suspend that follows it, which is never delayed. */
#define RESUME_TOGGLES 2
#define SIGNAL_LOST_NS (10 * NS_PER_S)
#define IGNORE_LATENCY_NS (3 * NS_PER_S)
#define COST_SMOOTHING 8
#define COST_OUTLIER 4

void policy_init(struct policy *policy, const struct policy_config *terms)
{
	*policy = (struct policy){
		.terms = *terms,
		.decision.next_ns = TIME_NEVER,
		.toggle_ns = terms->toggle_ns,
	};
}

static bool is_gated(enum policy_kind kind)
{
	return kind == POLICY_GATE || kind == POLICY_PACE;
}

static bool sees_requests(enum policy_kind kind)
{
	return is_gated(kind) || kind == POLICY_GAUGE;
}

static struct opt_int sum_gauges(const struct policy *policy, int64_t now_ns)
{
	struct opt_int sum = { 0 };

	for_each(gauge, policy->gauges, policy->gauge_count)
		if (now_ns < gauge->stale_ns)
			sum = known_int(sum.value + MIN(gauge->in_flight, INT32_MAX));
	return sum;
}

struct opt_int policy_in_flight(const struct policy *policy, int64_t now_ns)
{
	return is_gated(policy->decision.acting) ? known_int(policy->gate.in_flight)
						 : sum_gauges(policy, now_ns);
}

/* The one that was asked for, or else the next best for which there is a signal. */
static enum policy_kind choose(const struct policy *policy, int64_t now_ns)
{
	enum policy_kind asked = policy->terms.kind;

	if (policy->has_gate && (asked == POLICY_AUTO || is_gated(asked)))
		return asked != POLICY_GATE && policy->terms.limits_ns[METRIC_TPOT] ? POLICY_PACE
										    : POLICY_GATE;
	if (asked != POLICY_DUTY && sum_gauges(policy, now_ns).known)
		return POLICY_GAUGE;
	return now_ns < policy->duty.release_ns ? POLICY_DUTY : POLICY_OFF;
}

static enum policy_reason judge_gate(const struct policy *policy, struct policy_decision *decision,
				     int64_t now_ns)
{
	const struct policy_gate *gate = &policy->gate;
	int64_t overdue_ns = policy_gate_overdue_ns(gate, &policy->terms);

	if (!gate->in_flight)
		return REASON_IDLE;
	if (decision->acting == POLICY_GATE)
		return REASON_IN_FLIGHT;
	if (gate->decoding < gate->in_flight)
		return REASON_FIRST_TOKEN;
	if (policy->budget.is_exceeded)
		return REASON_BUDGET;
	if (gate->lag.is_late)
		return REASON_LATE;
	if (now_ns >= overdue_ns)
		return REASON_NO_TOKENS;
	decision->next_ns = overdue_ns;
	return REASON_ON_PACE;
}

static enum policy_reason judge_gauge(const struct policy *policy, const struct policy_gauge *gauge)
{
	if (!gauge->in_flight)
		return REASON_IDLE;
	if (!gauge->is_paced)
		return REASON_IN_FLIGHT;
	if (policy->budget.is_exceeded)
		return REASON_BUDGET;
	if (!gauge->has_tokens)
		return REASON_NO_TOKENS;
	return gauge->lag.is_late ? REASON_LATE : REASON_ON_PACE;
}

/* The neediest server decides. */
static enum policy_reason judge_gauges(const struct policy *policy,
				       struct policy_decision *decision, int64_t now_ns)
{
	enum policy_reason reason = REASON_IDLE;

	for_each(gauge, policy->gauges, policy->gauge_count) {
		if (now_ns >= gauge->stale_ns)
			continue;
		reason = MAX(reason, judge_gauge(policy, gauge));
		decision->next_ns = MIN(decision->next_ns, gauge->stale_ns);
	}
	return reason;
}

static enum policy_reason judge(struct policy *policy, struct policy_decision *decision,
				int64_t now_ns)
{
	if (is_gated(decision->acting))
		return judge_gate(policy, decision, now_ns);
	if (decision->acting == POLICY_GAUGE)
		return judge_gauges(policy, decision, now_ns);
	if (decision->acting == POLICY_DUTY)
		return policy_duty_advance(&policy->duty, policy->toggle_ns, now_ns,
					   &decision->next_ns)
			       ? REASON_SLICE
			       : REASON_BETWEEN_SLICES;
	if (now_ns >= policy->signal_lost_until_ns)
		return REASON_NO_SIGNAL;
	decision->next_ns = policy->signal_lost_until_ns;
	return REASON_LOST_WHILE_BUSY;
}

static void keep_suspended(struct policy_decision *decision, enum policy_reason reason,
			   int64_t until_ns)
{
	decision->suspend = true;
	decision->reason = reason;
	decision->next_ns = MIN(decision->next_ns, until_ns);
}

/* For a resume that is due: has it wait out the linger, and its turn in the bucket. */
static void delay_resume(struct policy *policy, struct policy_decision *decision, int64_t now_ns)
{
	int64_t spacing_ns = TOGGLE_SPACING * policy->toggle_ns;
	int64_t turn_ns = policy->bucket_full_ns - (BURST_TOGGLES - RESUME_TOGGLES) * spacing_ns;
	enum policy_reason before = policy->decision.reason;

	if (before != REASON_LINGER && before != REASON_TOGGLE_LIMIT)
		policy->linger_end_ns = now_ns + policy->terms.linger_ns;
	if (decision->reason == REASON_IDLE && now_ns < policy->linger_end_ns)
		keep_suspended(decision, REASON_LINGER, policy->linger_end_ns);
	else if (now_ns < turn_ns)
		keep_suspended(decision, REASON_TOGGLE_LIMIT, turn_ns);
	else
		policy->bucket_full_ns =
			MAX(policy->bucket_full_ns, now_ns) + RESUME_TOGGLES * spacing_ns;
}

/* A closed gate takes its requests along, so only scrapes can stop while the service is busy. */
static void note_loss(struct policy *policy, int64_t now_ns)
{
	enum policy_kind lost = policy->decision.acting;
	bool was_busy = false;

	for_each(gauge, policy->gauges, policy->gauge_count)
		was_busy |= gauge->in_flight && gauge->stale_ns > now_ns - IGNORE_LATENCY_NS;
	policy->signal_lost_until_ns =
		lost == POLICY_GAUGE && was_busy ? now_ns + SIGNAL_LOST_NS : 0;
	policy->ignore_latency_until_ns = now_ns + IGNORE_LATENCY_NS;
}

static struct policy_decision decide(struct policy *policy, int64_t now_ns)
{
	struct policy_decision decision = { .acting = choose(policy, now_ns),
					    .next_ns = TIME_NEVER };

	if (sees_requests(decision.acting))
		policy->duty.release_ns = 0;
	else if (sees_requests(policy->decision.acting))
		note_loss(policy, now_ns);
	decision.reason = judge(policy, &decision, now_ns);
	decision.suspend = decision.reason >= REASON_IN_FLIGHT;
	if (policy->decision.suspend && !decision.suspend && sees_requests(decision.acting))
		delay_resume(policy, &decision, now_ns);
	return decision;
}

/* A burning budget itself stops all pacing. */
static void spend(struct policy *policy, struct miss_count counted, int64_t now_ns)
{
	bool is_protected = sees_requests(policy->decision.acting) || policy->duty.share < 0.01;

	miss_budget_add(&policy->budget, counted, policy->terms.allowed_misses, is_protected,
			now_ns);
}

static void take_request(struct policy *policy, const struct policy_event *event, int64_t now_ns)
{
	policy_gate_step(&policy->gate, &policy->terms, event->request, event->step, now_ns);
	if (event->step != REQUEST_END || !is_gated(policy->decision.acting))
		return;
	bool is_miss = policy_gate_is_miss(&policy->terms, event->request, now_ns);

	spend(policy, (struct miss_count){ 1, is_miss }, now_ns);
}

static void take_latency(struct policy *policy, const struct policy_event *event, int64_t now_ns)
{
	if (is_gated(policy->decision.acting) || now_ns < policy->ignore_latency_until_ns)
		return;
	if (policy->decision.acting != POLICY_GAUGE)
		policy_duty_add_sample(&policy->duty, event->worst_ratio, now_ns);
	if (event->counted.requests)
		spend(policy, event->counted, now_ns);
}

static void take_toggle(struct policy *policy, int64_t stall_ns)
{
	stall_ns = MIN(stall_ns, COST_OUTLIER * MAX(policy->toggle_ns, NS_PER_MS));
	policy->toggle_ns += (stall_ns - policy->toggle_ns) / COST_SMOOTHING;
}

struct policy_decision policy_step(struct policy *policy, const struct policy_event *event,
				   int64_t now_ns)
{
	switch (event->type) {
	case POLICY_GATE_OPENED:
	case POLICY_GATE_CLOSED:
		policy->has_gate = event->type == POLICY_GATE_OPENED;
		break;
	case POLICY_REQUEST:
		take_request(policy, event, now_ns);
		break;
	case POLICY_SCRAPE:
		policy->gauge_count = MAX(policy->gauge_count, event->gauge + 1);
		policy_gauge_step(&policy->gauges[event->gauge], &policy->terms, event->counts,
				  now_ns);
		break;
	case POLICY_LATENCY:
		take_latency(policy, event, now_ns);
		break;
	case POLICY_TOGGLED:
		take_toggle(policy, event->stall_ns);
		break;
	case POLICY_TICK:
		break;
	}
	policy->decision = decide(policy, now_ns);
	return policy->decision;
}
