#include "control/governor/decision_text.h"

/* Scrapes cannot protect a request that is over within this many scrape intervals. */
#define MIN_SCRAPES_PER_REQUEST 4

static const char *const reasons[REASON_COUNT] = {
	[REASON_NO_SIGNAL] = "no signal",
	[REASON_IDLE] = "no request is in flight",
	[REASON_QUEUES_IDLE] = "the service's queues are idle",
	[REASON_GAUGE_STUCK] = "no token comes, so the page's gauge is taken to be stuck",
	[REASON_ON_PACE] = "tokens are on pace",
	[REASON_SLICE] = "offline work has its slice",
	[REASON_IN_FLIGHT] = "requests are in flight",
	[REASON_QUEUES_BUSY] = "the service's queues have work",
	[REASON_PAGE_SILENT] = "the page is silent, as it is during a step",
	[REASON_FIRST_TOKEN] = "a first token is awaited",
	[REASON_NO_TOKENS] = "no token has come",
	[REASON_LATE] = "tokens are late",
	[REASON_BUDGET] = "too many recent misses to pace",
	[REASON_BETWEEN_SLICES] = "between slices",
	[REASON_LINGER] = "lingering after a request",
	[REASON_TOGGLE_LIMIT] = "toggles are at their limit",
	[REASON_LOST_WHILE_BUSY] = "scrapes stopped while it was busy",
};

const char *decision_text_brief(const struct governed_service *service)
{
	const struct policy *policy = &service->policy;

	if (policy->decision.reason == REASON_LOST_WHILE_BUSY && policy->lost == POLICY_ACTIVITY)
		return "its queues had work when they were last read";
	return reasons[policy->decision.reason];
}

/* The demo has no queues to read, which is news only to someone who asked for `activity`. */
static const char *add_queue_problem(const struct governed_service *service, const char *text,
				     struct arena *arena)
{
	const struct policy *policy = &service->policy;
	const char *problem = service_queues_explain(&service->queues, arena);

	if (!problem || (service->queues.root_fd < 0 && policy->config.kind != POLICY_ACTIVITY))
		return text;
	return arena_format(arena, "%s; %s: %s", text,
			    policy->activity.state == QUEUES_UNKNOWN
				    ? "its queues cannot be watched"
				    : "some queues are not watched",
			    problem);
}

const char *decision_text_no_signal(const struct governed_service *service, struct arena *arena)
{
	const struct policy_config *config = &service->policy.config;

	if (config->kind == POLICY_DUTY)
		return policy_config_has_slo(config)
			       ? "no samples of a latency that has an SLO"
			       : "no signal: a duty cycle needs --slo and --latency";
	if (config->kind == POLICY_GAUGE)
		return "no signal: no --latency URL tells the requests in flight";
	return add_queue_problem(
		service, "no signal: no gate client, in-flight gauge or latency with an SLO",
		arena);
}

static bool is_too_quick_to_scrape(const struct policy_config *config, enum metric metric)
{
	return policy_config_slo_ratio(config, metric,
				       MIN_SCRAPES_PER_REQUEST * GAUGE_INTERVAL_NS) > 1;
}

static const char *format_gauge_reason(const struct governed_service *service, struct arena *arena)
{
	const struct policy *policy = &service->policy;
	enum policy_reason why = policy->decision.reason;
	const char *reason = reasons[why];

	if (why == REASON_SLICE || why == REASON_BETWEEN_SLICES)
		return arena_format(arena,
				    "%.0f%% duty: requests miss, and the page cannot show a prompt",
				    100 * policy->duty.share);
	if (why == REASON_IDLE &&
	    policy_has_blind_gauge(policy, governor_now_ns(service->governor)))
		reason = arena_format(arena, "%s, says a page that cannot show a prompt", reason);
	if (is_too_quick_to_scrape(&policy->config, METRIC_REQUEST) ||
	    is_too_quick_to_scrape(&policy->config, METRIC_TTFT))
		return arena_format(arena, "%s; scrapes are too slow for this SLO, use the gate",
				    reason);
	return reason;
}

static const char *format_reason(const struct governed_service *service, struct arena *arena)
{
	const struct policy *policy = &service->policy;
	const char *reason = decision_text_brief(service);

	if (policy->decision.acting == POLICY_DUTY)
		return arena_format(arena,
				    "%.0f%% duty, best effort: a burst is seen only after it hurt",
				    100 * policy->duty.share);
	if (policy->decision.acting == POLICY_GAUGE)
		return format_gauge_reason(service, arena);
	if (policy->decision.reason == REASON_SLICE)
		return arena_format(arena, "%s, %.0f%% of the busy time", reason,
				    100 * policy->duty.share);
	if (policy->decision.acting == POLICY_GATE && policy->config.kind != POLICY_GATE &&
	    policy->has_had_token && policy->decision.suspend)
		return arena_format(arena, "%s; a tpot SLO would allow pacing", reason);
	return reason;
}

const char *decision_text_full(const struct governed_service *service, struct arena *arena)
{
	if (service->policy.decision.reason == REASON_NO_SIGNAL)
		return decision_text_no_signal(service, arena);
	return add_queue_problem(service, format_reason(service, arena), arena);
}
