/* Turns what the gate, the scraper and the snapshots say into the policy's events. */
#include <math.h>
#include <stdlib.h>

#include "control/governor/job_list.h"
#include "control/governor/status.h"
#include "control/governor/waiters.h"
#include "qos/text.h"

/* On its way to the loop's thread. */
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

static void take_scrape(void *context)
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
	loop_post(governor->loop, take_scrape, posted);
}

int64_t governor_scrape_interval_ns(const struct governor *governor)
{
	return governor->scrape_interval_ns;
}

/* The fewest misses that the two percentiles allow. */
static int64_t count_misses(const struct policy_config *terms, const struct latency_series *series)
{
	const struct latency_stats *recent = &series->recent;

	if (policy_config_slo_ratio(terms, series->metric, recent->p50_ms.value * NS_PER_MS) > 1)
		return recent->count / 2 + 1;
	if (policy_config_slo_ratio(terms, series->metric, recent->p99_ms.value * NS_PER_MS) > 1)
		return recent->count / 100 + 1;
	return 0;
}

/* A request shows in each of its metrics, so their counts are not added up. */
static void take_latencies(struct governor *governor, const struct snapshot *snapshot)
{
	const struct policy_config *terms = &governor->policy.terms;
	struct policy_event event = { .type = POLICY_LATENCY };

	for_each(series, snapshot->latency, snapshot->latency_count) {
		const struct latency_stats *recent = &series->recent;
		struct opt_real worst_ms = recent->p99_ms.known ? recent->p99_ms : recent->mean_ms;

		if (!terms->limits_ns[series->metric] || recent->count <= 0 || !worst_ms.known)
			continue;
		event.worst_ratio = fmax(
			event.worst_ratio,
			policy_config_slo_ratio(terms, series->metric, worst_ms.value * NS_PER_MS));
		event.counted.requests = MAX(event.counted.requests, MIN(recent->count, INT32_MAX));
		event.counted.misses =
			MAX(event.counted.misses, MIN(count_misses(terms, series), INT32_MAX));
	}
	if (event.counted.requests)
		governor_feed(governor, &event, governor_now_ns(governor));
}

static void observe(void *context)
{
	struct governor *governor = context;

	governor->snapshot_seen_ns = governor_now_ns(governor);
	job_list_update(governor);
	if (!governor->is_on)
		return;
	take_latencies(governor, control_snapshot(governor->control));
	waiters_reply_if_known(governor);
	status_publish(governor);
}

void governor_observe(struct governor *governor)
{
	loop_post(governor->loop, observe, governor);
}
