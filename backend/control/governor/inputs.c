/*
 * The governor's inputs, which governor.h declares. This file turns the gate's reports, the scrapes
 * and the snapshots into events for the policy. What arrives on another thread is posted to the
 * control thread first.
 *
 * gate/requests.c reports clients and requests on the control thread. monitor/wiring.c passes on
 * scrapes from the scraper threads, and snapshots from the sampler thread.
 */
#include <math.h>
#include <stdlib.h>

#include "control/governor/job_list.h"
#include "control/governor/status.h"
#include "control/governor/waiters.h"
#include "qos/text.h"

/* One scrape, on its way from a scraper's thread to the control thread. */
struct posted_scrape {
	struct governor *governor;
	char *source;
	struct scrape_counts counts;
};

void governor_gate_connected(struct governor *governor, bool has_clients)
{
	struct policy_event event = { .type = has_clients ? POLICY_GATE_OPENED
							  : POLICY_GATE_CLOSED };

	governor_feed(governor, &event, governor_now_ns(governor));
}

void governor_report_request(struct governor *governor, const struct request_progress *request,
			     enum request_step step, int64_t now_ns)
{
	governor_feed(governor,
		      &(struct policy_event){ POLICY_REQUEST, .request = request, .step = step },
		      now_ns);
}

/* Finds the server's place among the policy's gauges, or gives it the first free one. */
static void handle_scrape(void *context)
{
	struct posted_scrape *posted = context;
	struct governor *governor = posted->governor;
	struct policy_event event = { POLICY_SCRAPE, .counts = posted->counts };

	for (; event.gauge < POLICY_MAX_GAUGES; event.gauge++) {
		char **name = &governor->gauge_names[event.gauge];

		if (!*name)
			*name = memory_copy_text(posted->source);
		if (text_equal(*name, posted->source)) {
			governor_feed(governor, &event, governor_now_ns(governor));
			break;
		}
	}
	free(posted->source);
	free(posted);
}

void governor_report_scrape(struct governor *governor, const char *source,
			    struct scrape_counts counts)
{
	struct posted_scrape *posted = memory_alloc(1, sizeof(*posted));

	*posted = (struct posted_scrape){ governor, memory_copy_text(source), counts };
	loop_post(governor->loop, handle_scrape, posted);
}

int64_t governor_scrape_interval_ns(const struct governor *governor)
{
	return governor->scrape_interval_ns;
}

/* A snapshot has only a series' p50 and p99, so this returns the fewest misses that fit them. */
static int64_t estimate_misses(const struct policy_config *config,
			       const struct latency_series *series)
{
	const struct latency_stats *recent = &series->recent;

	if (policy_config_slo_ratio(config, series->metric, recent->p50_ms.value * NS_PER_MS) > 1)
		return recent->count / 2 + 1;
	if (policy_config_slo_ratio(config, series->metric, recent->p99_ms.value * NS_PER_MS) > 1)
		return recent->count / 100 + 1;
	return 0;
}

/*
 * Gives the policy the latencies that are new in @snapshot. One request appears in several series
 * (TTFT, TPOT and so on), so the largest count is used and not their sum.
 */
static void feed_latencies(struct governor *governor, const struct snapshot *snapshot)
{
	const struct policy_config *config = &governor->policy.config;
	struct policy_event event = { .type = POLICY_LATENCY };

	for_each(series, snapshot->latency, snapshot->latency_count) {
		const struct latency_stats *recent = &series->recent;
		struct opt_real worst_ms = recent->p99_ms.known ? recent->p99_ms : recent->mean_ms;

		if (!config->limits_ns[series->metric] || recent->count <= 0 || !worst_ms.known)
			continue;
		event.worst_ratio = fmax(event.worst_ratio,
					 policy_config_slo_ratio(config, series->metric,
								 worst_ms.value * NS_PER_MS));
		event.counted.requests = MAX(event.counted.requests, MIN(recent->count, INT32_MAX));
		event.counted.misses =
			MAX(event.counted.misses, MIN(estimate_misses(config, series), INT32_MAX));
	}
	if (event.counted.requests)
		governor_feed(governor, &event, governor_now_ns(governor));
}

static void handle_snapshot(void *context)
{
	struct governor *governor = context;

	governor->snapshot_seen_ns = governor_now_ns(governor);
	job_list_update(governor);
	if (!governor->is_on)
		return;
	feed_latencies(governor, control_snapshot(governor->control));
	waiters_reply_if_known(governor);
	status_publish(governor);
}

void governor_observe(struct governor *governor)
{
	loop_post(governor->loop, handle_snapshot, governor);
}
