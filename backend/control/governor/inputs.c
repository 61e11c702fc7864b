/*
 * The governor's inputs, which governor.h declares. This file turns the scrapes and the snapshots
 * into events for the policies of the services that they count for. monitor/wiring.c passes them on
 * from the scrapers' and the sampler's threads, so they are posted to the control thread first.
 */
#include <stdlib.h>

#include "control/governor/job_list.h"
#include "control/governor/left_running.h"
#include "control/governor/service_latencies.h"
#include "control/governor/service_polling.h"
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
	for_each_service(service, posted->governor)
		if (service_has_source(service->listed, posted->source))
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

static void handle_snapshot(void *context)
{
	struct governor *governor = context;

	governor->snapshot_seen_ns = governor_now_ns(governor);
	service_list_update(governor);
	job_list_update(governor);
	service_polling_update(governor);
	if (!governor->is_on)
		return;
	for_each_service(service, governor)
		service_latencies_feed(service, governor->services_snapshot);
	waiters_reply_if_known(governor);
	left_running_warn(governor);
	status_publish(governor);
}

void governor_observe(struct governor *governor)
{
	loop_post(governor->loop, handle_snapshot, governor);
}
