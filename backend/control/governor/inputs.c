/*
 * The governor's inputs, which governor.h declares. This file turns the scrapes and the snapshots
 * into events for the policies of the services that they count for. monitor/wiring.c passes them on
 * from the scrapers' and the sampler's threads, so they are posted to the control thread first.
 */
#include <math.h>
#include <stdlib.h>

#include "control/governor/job_list.h"
#include "control/governor/service_list.h"
#include "control/governor/status.h"
#include "control/governor/waiters.h"
#include "qos/text.h"

/* One scrape, on its way from a scraper's thread to the control thread. */
struct posted_scrape {
	struct governor *governor;
	char *source;
	struct scrape_counts counts;
};

/* Returns the source's place among the policy's gauges, or else a free one, or else the limit. */
static size_t find_gauge(const struct governed_service *service, const char *source)
{
	size_t free_place = POLICY_MAX_GAUGES;

	for (size_t place = POLICY_MAX_GAUGES; place--;) {
		if (text_equal(service->gauge_names[place], source))
			return place;
		if (!service->gauge_names[place])
			free_place = place;
	}
	return free_place;
}

static void feed_scrape(struct governed_service *service, const struct posted_scrape *posted)
{
	struct policy_event event = { POLICY_SCRAPE, .gauge = find_gauge(service, posted->source),
				      .counts = posted->counts };

	if (event.gauge == POLICY_MAX_GAUGES)
		return;
	if (!service->gauge_names[event.gauge])
		service->gauge_names[event.gauge] = memory_copy_text(posted->source);
	governor_feed(service, &event, governor_now_ns(service->governor));
}

static void handle_scrape(void *context)
{
	struct posted_scrape *posted = context;

	/* A snapshot has the name in this form. */
	text_clean(posted->source);
	for_each_service(service,
			 posted->governor) if (service_has_source(service->listed, posted->source))
		feed_scrape(service, posted);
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
static void feed_latencies(struct governed_service *service, const struct snapshot *snapshot)
{
	const struct policy_config *config = &service->policy.config;
	struct policy_event event = { .type = POLICY_LATENCY };

	for_each(series, snapshot->latency, snapshot->latency_count) {
		const struct latency_stats *recent = &series->recent;
		struct opt_real worst_ms = recent->p99_ms.known ? recent->p99_ms : recent->mean_ms;

		if (!config->limits_ns[series->metric] || recent->count <= 0 || !worst_ms.known ||
		    !service_has_source(service->listed, series->source))
			continue;
		event.worst_ratio = fmax(event.worst_ratio,
					 policy_config_slo_ratio(config, series->metric,
								 worst_ms.value * NS_PER_MS));
		event.counted.requests = MAX(event.counted.requests, MIN(recent->count, INT32_MAX));
		event.counted.misses =
			MAX(event.counted.misses, MIN(estimate_misses(config, series), INT32_MAX));
	}
	if (event.counted.requests)
		governor_feed(service, &event, governor_now_ns(service->governor));
}

static void handle_snapshot(void *context)
{
	struct governor *governor = context;

	governor->snapshot_seen_ns = governor_now_ns(governor);
	service_list_update(governor);
	job_list_update(governor);
	if (!governor->is_on)
		return;
	for_each_service(service, governor) feed_latencies(service, governor->services_snapshot);
	waiters_reply_if_known(governor);
	status_publish(governor);
}

void governor_observe(struct governor *governor)
{
	loop_post(governor->loop, handle_snapshot, governor);
}
