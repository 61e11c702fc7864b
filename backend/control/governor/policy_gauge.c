#include "control/governor/policy_gauge.h"

/* The target pace, as a share of the tpot limit. It is below the gate's, as scrapes come late. */
#define PACE_SHARE 0.7
/* A server is no signal after this many intervals without a scrape, within the bounds below. */
#define MISSED_INTERVALS 3
#define SHORTEST_TIMEOUT_NS NS_PER_S
#define LONGEST_TIMEOUT_NS (3 * NS_PER_S)
/* A server that answers only between steps may be in one prompt for this long. */
#define LONGEST_STEP_NS (10 * NS_PER_S)
/*
 * A gauge that stands still for this long while no token comes is not believed. The shorter time is
 * for a server that is known to leave its gauge as it was when it falls idle.
 */
#define STUCK_AFTER_NS (60 * NS_PER_S)
#define LEFT_OVER_AFTER_NS (5 * NS_PER_S)

/* Each request got @tokens_each tokens in @interval_ns. The lag grows if that was too few. */
static void update_lag(struct policy_gauge *gauge, const struct policy_config *config,
		       double tokens_each, int64_t interval_ns)
{
	double earned_ns = tokens_each * PACE_SHARE * (double)config->limits_ns[METRIC_TPOT];

	token_lag_add(&gauge->lag,
		      interval_ns -
			      (int64_t)MIN(earned_ns, (double)(interval_ns + TOKEN_LAG_MAX_NS)));
}

/* Without a token counter, one long request looks the same as a gauge that is stuck. */
static bool is_stuck(const struct policy_gauge *gauge, int64_t now_ns)
{
	if (!gauge->in_flight)
		return false;
	if (gauge->refresh == GAUGE_EVERY_40_STEPS)
		return now_ns - gauge->moved_ns >= LEFT_OVER_AFTER_NS;
	return gauge->tokens.known && now_ns - gauge->moved_ns >= STUCK_AFTER_NS;
}

static int64_t timeout_ns(const struct policy_gauge *gauge, int64_t interval_ns)
{
	if (gauge->refresh == GAUGE_SILENT_IN_STEP)
		return LONGEST_STEP_NS;
	return MIN(MAX(MISSED_INTERVALS * interval_ns, SHORTEST_TIMEOUT_NS), LONGEST_TIMEOUT_NS);
}

void policy_gauge_step(struct policy_gauge *gauge, const struct policy_config *config,
		       struct scrape_counts counts, int64_t now_ns)
{
	if (!counts.in_flight.known)
		return;
	int64_t interval_ns = now_ns - gauge->scraped_ns;
	int64_t in_flight = MAX(counts.in_flight.value, 0);
	/* A counter that went back was reset, which says nothing of the pace. */
	bool is_counted = now_ns < gauge->stale_ns && gauge->tokens.known && counts.tokens.known &&
			  counts.tokens.value >= gauge->tokens.value;
	double tokens = is_counted ? counts.tokens.value - gauge->tokens.value : 0;

	if (!in_flight)
		gauge->lag = (struct token_lag){ 0 };
	else if (tokens > 0 && gauge->in_flight)
		update_lag(gauge, config, tokens / (double)MIN(in_flight, gauge->in_flight),
			   interval_ns);
	if (tokens > 0 || in_flight != gauge->in_flight)
		gauge->moved_ns = now_ns;
	gauge->is_paced = counts.tokens.known && config->limits_ns[METRIC_TPOT];
	gauge->has_tokens = tokens > 0;
	gauge->tokens = counts.tokens;
	gauge->in_flight = in_flight;
	gauge->refresh = counts.refresh;
	gauge->is_stuck = is_stuck(gauge, now_ns);
	gauge->scraped_ns = now_ns;
	gauge->stale_ns = now_ns + timeout_ns(gauge, interval_ns);
}

bool policy_gauge_is_blind(const struct policy_gauge *gauge)
{
	return gauge->refresh == GAUGE_AFTER_STEP || gauge->refresh == GAUGE_EVERY_40_STEPS;
}

int64_t policy_gauge_silent_from_ns(const struct policy_gauge *gauge)
{
	return gauge->refresh == GAUGE_SILENT_IN_STEP
		       ? gauge->scraped_ns + MISSED_INTERVALS * GAUGE_INTERVAL_NS
		       : TIME_NEVER;
}
