#include "control/governor/service_latencies.h"

#include <math.h>

/* A request ended before this many refreshes ago would have been in an earlier snapshot. */
#define REPORTED_WITHIN_REFRESHES 2

/* One request appears in several series (TTFT, TPOT and so on), so each of these is a maximum. */
struct latency_summary {
	bool counts_requests; /* a series has one sample for each request, which tpot may not */
	int64_t requests, judged_samples;
	double missed_share, worst_ratio, longest_ms;
};

/* Returns the least share of misses that fits the series' percentiles. */
static double estimate_missed_share(const struct policy_config *config,
				    const struct latency_series *series)
{
	const struct latency_stats *recent = &series->recent;
	int64_t misses = 0;

	if (policy_config_slo_ratio(config, series->metric, recent->p50_ms.value * NS_PER_MS) > 1)
		misses = recent->count / 2 + 1;
	else if (policy_config_slo_ratio(config, series->metric, recent->p99_ms.value * NS_PER_MS) >
		 1)
		misses = recent->count / 100 + 1;
	return (double)misses / (double)recent->count;
}

static void add_series(struct latency_summary *summary, const struct policy_config *config,
		       const struct latency_series *series)
{
	const struct latency_stats *recent = &series->recent;
	struct opt_real worst_ms = recent->p99_ms.known ? recent->p99_ms : recent->mean_ms;

	summary->counts_requests |= series->metric != METRIC_TPOT;
	if (recent->count <= 0 || !worst_ms.known)
		return;
	if (series->metric != METRIC_TPOT)
		summary->requests = MAX(summary->requests, recent->count);
	summary->longest_ms = fmax(summary->longest_ms, worst_ms.value);
	if (!config->limits_ns[series->metric])
		return;
	summary->judged_samples = MAX(summary->judged_samples, recent->count);
	summary->missed_share = fmax(summary->missed_share, estimate_missed_share(config, series));
	summary->worst_ratio =
		fmax(summary->worst_ratio,
		     policy_config_slo_ratio(config, series->metric, worst_ms.value * NS_PER_MS));
}

/*
 * Some servers count a tpot sample for every token. Taken as requests, those would let the slice
 * grow on the evidence of one reply, and flush each miss out of the budget within a second.
 */
static int64_t count_requests(const struct latency_summary *summary)
{
	int64_t most = summary->counts_requests ? MAX(summary->requests, 1) : INT32_MAX;

	return MIN(summary->judged_samples, MIN(most, INT32_MAX));
}

void service_latencies_feed(struct governed_service *service, const struct snapshot *snapshot)
{
	int64_t now_ns = governor_now_ns(service->governor);
	struct latency_summary summary = { 0 };

	for_each(series, snapshot->latency, snapshot->latency_count)
		if (service_has_source(service->listed, series->source))
			add_series(&summary, &service->policy.config, series);
	if (!summary.judged_samples)
		return;
	struct policy_event event = {
		POLICY_LATENCY,
		.counted.requests = count_requests(&summary),
		.worst_ratio = summary.worst_ratio,
		.began_ns = now_ns - (int64_t)(summary.longest_ms * NS_PER_MS) -
			    REPORTED_WITHIN_REFRESHES *
				    governor_settings(service->governor)->refresh_ns,
	};

	service->uncounted_misses += summary.missed_share * (double)event.counted.requests;
	event.counted.misses = MIN(llround(service->uncounted_misses), event.counted.requests);
	event.counted.misses = MAX(event.counted.misses, 0);
	service->uncounted_misses -= (double)event.counted.misses;
	governor_feed(service, &event, now_ns);
}
