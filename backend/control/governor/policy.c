#include "control/governor/policy.h"

/*
 * After a burst of BURST_TOGGLES, toggles are spaced at this many times their own cost. They then
 * stall the GPU for a tenth of the time at most.
 */
#define TOGGLE_SPACING 10
#define BURST_TOGGLES 20
/* A resume is charged for two toggles, since the suspend that follows it is never delayed. */
#define RESUME_TOGGLES 2
/* See signal_lost_until_ns and ignore_latency_until_ns in struct policy. */
#define SIGNAL_LOST_NS (10 * NS_PER_S)
#define IGNORE_LATENCY_NS (3 * NS_PER_S)
/* Each toggle moves the estimated cost an eighth of the way, and counts for 4 times it at most. */
#define COST_SMOOTHING 8
#define COST_OUTLIER 4

void policy_init(struct policy *policy, const struct policy_config *config)
{
	*policy = (struct policy){
		.config = *config,
		.decision.next_ns = TIME_NEVER,
		.toggle_ns = config->toggle_ns,
	};
}

static bool uses_gate(enum policy_kind kind)
{
	return kind == POLICY_GATE || kind == POLICY_PACE;
}

/* Returns whether the policy @kind knows when requests are in flight, which `duty` does not. */
static bool sees_requests(enum policy_kind kind)
{
	return uses_gate(kind) || kind == POLICY_GAUGE;
}

/* Adds up the servers' requests in flight. The sum is unknown if no server's scrape is recent. */
static struct opt_int sum_in_flight(const struct policy *policy, int64_t now_ns)
{
	struct opt_int sum = { 0 };

	for_each(gauge, policy->gauges, policy->gauge_count)
		if (now_ns < gauge->stale_ns)
			sum = known_int(sum.value + MIN(gauge->in_flight, INT32_MAX));
	return sum;
}

struct opt_int policy_in_flight(const struct policy *policy, int64_t now_ns)
{
	return uses_gate(policy->decision.acting) ? known_int(policy->gate.in_flight)
						  : sum_in_flight(policy, now_ns);
}

/* Returns the policy that was asked for, or else the next best one for which there is a signal. */
static enum policy_kind choose_policy(const struct policy *policy, int64_t now_ns)
{
	enum policy_kind asked = policy->config.kind;

	if (policy->has_gate && (asked == POLICY_AUTO || uses_gate(asked)))
		return asked != POLICY_GATE && policy->config.limits_ns[METRIC_TPOT] ? POLICY_PACE
										     : POLICY_GATE;
	if (asked != POLICY_DUTY && sum_in_flight(policy, now_ns).known)
		return POLICY_GAUGE;
	return now_ns < policy->duty.release_ns ? POLICY_DUTY : POLICY_OFF;
}

/* This and the other decide_by functions return the reason, and may set decision->next_ns. */
static enum policy_reason decide_by_gate(const struct policy *policy,
					 struct policy_decision *decision, int64_t now_ns)
{
	const struct policy_gate *gate = &policy->gate;
	int64_t overdue_ns = policy_gate_overdue_ns(gate, &policy->config);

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

static enum policy_reason decide_by_gauge(const struct policy *policy,
					  const struct policy_gauge *gauge)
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

/* Offline work is suspended if any one server needs that. */
static enum policy_reason decide_by_gauges(const struct policy *policy,
					   struct policy_decision *decision, int64_t now_ns)
{
	enum policy_reason reason = REASON_IDLE;

	for_each(gauge, policy->gauges, policy->gauge_count) {
		if (now_ns >= gauge->stale_ns)
			continue;
		reason = MAX(reason, decide_by_gauge(policy, gauge));
		decision->next_ns = MIN(decision->next_ns, gauge->stale_ns);
	}
	return reason;
}

static enum policy_reason decide_by_acting_policy(struct policy *policy,
						  struct policy_decision *decision, int64_t now_ns)
{
	if (uses_gate(decision->acting))
		return decide_by_gate(policy, decision, now_ns);
	if (decision->acting == POLICY_GAUGE)
		return decide_by_gauges(policy, decision, now_ns);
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

/*
 * Turns a decision to resume back into one to stay suspended, until --linger has passed and the
 * limit on toggles allows it.
 */
static void delay_resume(struct policy *policy, struct policy_decision *decision, int64_t now_ns)
{
	int64_t spacing_ns = TOGGLE_SPACING * policy->toggle_ns;
	int64_t turn_ns = policy->bucket_full_ns - (BURST_TOGGLES - RESUME_TOGGLES) * spacing_ns;
	enum policy_reason before = policy->decision.reason;

	if (before != REASON_LINGER && before != REASON_TOGGLE_LIMIT)
		policy->linger_end_ns = now_ns + policy->config.linger_ns;
	if (decision->reason == REASON_IDLE && now_ns < policy->linger_end_ns)
		keep_suspended(decision, REASON_LINGER, policy->linger_end_ns);
	else if (now_ns < turn_ns)
		keep_suspended(decision, REASON_TOGGLE_LIMIT, turn_ns);
	else
		policy->bucket_full_ns =
			MAX(policy->bucket_full_ns, now_ns) + RESUME_TOGGLES * spacing_ns;
}

/*
 * The gate or the scrapes have stopped being a signal. If the service was busy then, it probably
 * still is, so it stays protected for a while. That applies only to scrapes, since the requests of
 * a gate end with its last client.
 */
static void handle_signal_loss(struct policy *policy, int64_t now_ns)
{
	enum policy_kind lost = policy->decision.acting;
	bool was_busy = false;

	for_each(gauge, policy->gauges, policy->gauge_count)
		was_busy |= gauge->in_flight && gauge->stale_ns > now_ns - IGNORE_LATENCY_NS;
	policy->signal_lost_until_ns =
		lost == POLICY_GAUGE && was_busy ? now_ns + SIGNAL_LOST_NS : 0;
	policy->ignore_latency_until_ns = now_ns + IGNORE_LATENCY_NS;
}

static struct policy_decision make_decision(struct policy *policy, int64_t now_ns)
{
	struct policy_decision decision = { .acting = choose_policy(policy, now_ns),
					    .next_ns = TIME_NEVER };

	if (sees_requests(decision.acting))
		policy->duty.release_ns = 0;
	else if (sees_requests(policy->decision.acting))
		handle_signal_loss(policy, now_ns);
	decision.reason = decide_by_acting_policy(policy, &decision, now_ns);
	decision.suspend = decision.reason >= REASON_IN_FLIGHT;
	if (policy->decision.suspend && !decision.suspend && sees_requests(decision.acting))
		delay_resume(policy, &decision, now_ns);
	return decision;
}

/*
 * Under the gate or the gauge, an exceeded budget stops pacing, so requests are then fully
 * protected. Under `duty` they are only while the slice is empty.
 */
static void count_misses(struct policy *policy, struct miss_count counted, int64_t now_ns)
{
	bool is_protected = sees_requests(policy->decision.acting) || policy->duty.share < 0.01;

	miss_budget_add(&policy->budget, counted, policy->config.allowed_misses, is_protected,
			now_ns);
}

static void handle_request(struct policy *policy, const struct policy_event *event, int64_t now_ns)
{
	policy_gate_step(&policy->gate, &policy->config, event->request, event->step, now_ns);
	if (event->step != REQUEST_END || !uses_gate(policy->decision.acting))
		return;
	bool is_miss = policy_gate_is_miss(&policy->config, event->request, now_ns);

	count_misses(policy, (struct miss_count){ 1, is_miss }, now_ns);
}

/* Latencies are ignored under the gate, which counts each miss itself. */
static void handle_latency(struct policy *policy, const struct policy_event *event, int64_t now_ns)
{
	if (uses_gate(policy->decision.acting) || now_ns < policy->ignore_latency_until_ns)
		return;
	if (policy->decision.acting != POLICY_GAUGE)
		policy_duty_add_sample(&policy->duty, event->worst_ratio, now_ns);
	if (event->counted.requests)
		count_misses(policy, event->counted, now_ns);
}

static void update_toggle_cost(struct policy *policy, int64_t stall_ns)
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
		handle_request(policy, event, now_ns);
		break;
	case POLICY_SCRAPE:
		policy->gauge_count = MAX(policy->gauge_count, event->gauge + 1);
		policy_gauge_step(&policy->gauges[event->gauge], &policy->config, event->counts,
				  now_ns);
		break;
	case POLICY_LATENCY:
		handle_latency(policy, event, now_ns);
		break;
	case POLICY_TOGGLED:
		update_toggle_cost(policy, event->stall_ns);
		break;
	case POLICY_TICK:
		break;
	}
	policy->decision = make_decision(policy, now_ns);
	return policy->decision;
}
