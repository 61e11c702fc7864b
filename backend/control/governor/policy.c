#include "control/governor/policy.h"

#include "control/governor/policy_reason.h"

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
/* A suspend may wait for a resume that is under way, and toggles vary. */
#define SUSPEND_DELAY_IN_TOGGLES 3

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

/* Returns whether the policy @kind knows when the service has work, which `duty` does not. */
static bool sees_work(enum policy_kind kind)
{
	return uses_gate(kind) || kind == POLICY_ACTIVITY || kind == POLICY_GAUGE;
}

/* `gauge` and `duty` come after `activity`, so whoever names them does not get it. */
static bool may_use_queues(enum policy_kind asked)
{
	return asked != POLICY_GAUGE && asked != POLICY_DUTY;
}

bool policy_wants_queues(const struct policy *policy)
{
	enum policy_kind asked = policy->config.kind, acting = policy->decision.acting;

	if (uses_gate(acting) && asked != POLICY_ACTIVITY)
		return acting == POLICY_PACE && policy->has_had_whole_reply;
	return may_use_queues(asked);
}

/* Beside the queues, a page is of use only for its token counter. */
bool policy_wants_scrapes(const struct policy *policy)
{
	enum policy_kind acting = policy->decision.acting;
	bool can_pace = false;

	if (!uses_gate(acting) && acting != POLICY_ACTIVITY)
		return policy->config.kind != POLICY_DUTY;
	for_each(gauge, policy->gauges, policy->gauge_count)
		can_pace |= gauge->is_paced;
	return can_pace && policy_wants_queues(policy);
}

bool policy_has_blind_gauge(const struct policy *policy, int64_t now_ns)
{
	for_each(gauge, policy->gauges, policy->gauge_count)
		if (now_ns < gauge->stale_ns && policy_gauge_is_blind(gauge))
			return true;
	return false;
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
	int64_t sum = 0;

	if (!uses_gate(policy->decision.acting))
		return sum_in_flight(policy, now_ns);
	for_each(gate, policy->gates, policy->gate_count)
		sum += gate->in_flight;
	return known_int(sum);
}

/* Returns the policy that was asked for, or else the next best one for which there is a signal. */
static enum policy_kind choose_policy(const struct policy *policy, int64_t now_ns)
{
	enum policy_kind asked = policy->config.kind;
	bool has_queues = may_use_queues(asked) && policy->activity.state != QUEUES_UNKNOWN;

	if (policy->has_gate && may_use_queues(asked) && !(asked == POLICY_ACTIVITY && has_queues))
		return asked != POLICY_GATE && policy->config.limits_ns[METRIC_TPOT] ? POLICY_PACE
										     : POLICY_GATE;
	if (has_queues)
		return POLICY_ACTIVITY;
	if (asked != POLICY_DUTY && sum_in_flight(policy, now_ns).known)
		return POLICY_GAUGE;
	return now_ns < policy->duty.release_ns ? POLICY_DUTY : POLICY_OFF;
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
	bool is_idle = decision->reason == REASON_IDLE || decision->reason == REASON_QUEUES_IDLE;

	if (before != REASON_LINGER && before != REASON_TOGGLE_LIMIT)
		policy->linger_end_ns = now_ns + policy->config.linger_ns;
	if (is_idle && now_ns < policy->linger_end_ns)
		keep_suspended(decision, REASON_LINGER, policy->linger_end_ns);
	else if (now_ns < turn_ns)
		keep_suspended(decision, REASON_TOGGLE_LIMIT, turn_ns);
	else
		policy->bucket_full_ns =
			MAX(policy->bucket_full_ns, now_ns) + RESUME_TOGGLES * spacing_ns;
}

/*
 * The gate, the queues or the scrapes have stopped being a signal. If the service was busy then, it
 * probably still is, so it stays protected for a while. That does not apply to the gate, whose
 * requests end with its last client.
 */
static void handle_signal_loss(struct policy *policy, int64_t now_ns)
{
	enum policy_kind lost = policy->decision.acting;
	bool was_busy = lost == POLICY_ACTIVITY && policy->decision.suspend;

	for_each(gauge, policy->gauges, policy->gauge_count)
		was_busy |= lost == POLICY_GAUGE && gauge->in_flight && !gauge->is_stuck &&
			    gauge->stale_ns > now_ns - IGNORE_LATENCY_NS;
	policy->lost = lost;
	policy->signal_lost_until_ns = was_busy ? now_ns + SIGNAL_LOST_NS : 0;
	policy->duty.release_ns = 0;
	policy->ignore_latency_until_ns = now_ns + IGNORE_LATENCY_NS;
}

static struct policy_decision make_decision(struct policy *policy, int64_t now_ns)
{
	if (sees_work(policy->decision.acting) && !sees_work(choose_policy(policy, now_ns)))
		handle_signal_loss(policy, now_ns);
	struct policy_decision decision = { .acting = choose_policy(policy, now_ns),
					    .next_ns = TIME_NEVER };

	decision.reason = policy_reason_find(policy, &decision, now_ns);
	decision.suspend = decision.reason >= REASON_IN_FLIGHT;
	if (policy->decision.suspend && !decision.suspend && sees_work(decision.acting))
		delay_resume(policy, &decision, now_ns);
	return decision;
}

/* A suspend follows the start of work by a poll, the toggle itself and some wake-ups. */
static int64_t suspend_delay_ns(const struct policy *policy)
{
	return QUEUE_POLL_NS + SUSPEND_DELAY_IN_TOGGLES * policy->toggle_ns;
}

/* Only the gate and the queues show the start of the service's work as it happens. */
static void update_exposure(struct policy *policy, int64_t now_ns)
{
	bool may_have_work = true;

	if (uses_gate(policy->decision.acting))
		may_have_work = policy_in_flight(policy, now_ns).value > 0;
	else if (policy->decision.acting == POLICY_ACTIVITY)
		may_have_work = policy->activity.state == QUEUES_BUSY;
	policy_exposure_update(&policy->exposure, may_have_work, suspend_delay_ns(policy), now_ns);
}

void policy_note_jobs(struct policy *policy, bool are_off, int64_t now_ns)
{
	policy->exposure.jobs_are_off = are_off;
	update_exposure(policy, now_ns);
}

/*
 * An exceeded budget stops pacing and empties the slice, so the policy then wants full protection.
 * That is confirmed if no job ran beside the requests, and they would have missed their limit even
 * without the wait for the suspend.
 */
static enum protection find_protection(const struct policy *policy,
				       const struct policy_event *latencies)
{
	double delay_ns = (double)suspend_delay_ns(policy);
	double margin = MAX(policy_config_slo_ratio(&policy->config, METRIC_REQUEST, delay_ns),
			    policy_config_slo_ratio(&policy->config, METRIC_TTFT, delay_ns));

	if (!policy->budget.is_exceeded)
		return PROTECTION_PARTIAL;
	return policy->exposure.latest_ns < latencies->began_ns &&
			       latencies->worst_ratio > 1 + margin
		       ? PROTECTION_CONFIRMED
		       : PROTECTION_DECIDED;
}

/* Each request gives one sample of every metric that has an SLO. */
static void add_latencies(struct policy *policy, const struct policy_event *latencies,
			  int64_t now_ns)
{
	int64_t samples = 0;

	for_each(limit_ns, policy->config.limits_ns, METRIC_COUNT)
		samples += *limit_ns ? latencies->counted.requests : 0;
	policy_duty_add_samples(&policy->duty, samples, latencies->worst_ratio, now_ns);
	update_exposure(policy, now_ns);
	if (latencies->counted.requests)
		miss_budget_add(&policy->budget, latencies->counted, policy->config.allowed_misses,
				find_protection(policy, latencies), now_ns);
	if (policy->budget.is_half_spent)
		policy_duty_withdraw(&policy->duty);
}

static void handle_request(struct policy *policy, const struct policy_event *event, int64_t now_ns)
{
	const struct request_progress *request = event->request;

	policy->gate_count = MAX(policy->gate_count, event->client + 1);
	policy->has_had_whole_reply |= request->is_whole;
	policy->has_had_token |= request->tokens > 0;
	policy_gate_step(&policy->gates[event->client], &policy->config, request, event->step,
			 now_ns);
	if (event->step != REQUEST_END || !uses_gate(policy->decision.acting))
		return;
	double ratio = policy_gate_worst_ratio(&policy->config, request, now_ns);

	/* A whole reply to which no SLO applies is no evidence that the SLO is met. */
	if (ratio > 0 || !request->is_whole)
		add_latencies(policy,
			      &(struct policy_event){ .counted = { 1, ratio > 1 },
						      .worst_ratio = ratio,
						      .began_ns = request->begin_ns },
			      now_ns);
}

/* Latencies are ignored under the gate, which counts each miss itself. */
static void handle_latency(struct policy *policy, const struct policy_event *event, int64_t now_ns)
{
	if (!uses_gate(policy->decision.acting) && now_ns >= policy->ignore_latency_until_ns)
		add_latencies(policy, event, now_ns);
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
	case POLICY_QUEUES:
		policy_activity_step(&policy->activity, event->queues, policy->toggle_ns, now_ns);
		break;
	case POLICY_TOGGLED:
		update_toggle_cost(policy, event->stall_ns);
		break;
	case POLICY_TICK:
		break;
	}
	policy->decision = make_decision(policy, now_ns);
	update_exposure(policy, now_ns);
	return policy->decision;
}
