#include "latency/scrape/url_input.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "latency/discover/url_owner.h"
#include "latency/scrape/scraper.h"
#include "latency/store/slo_tracker.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"
#include "qos/units.h"
#include "snapshot/events.h"

/* A page that takes longer than this makes the figures stale, though it may still come. */
#define LATE_NS NS_PER_S
/* A summary's quantile matches a percentile if they differ by less than this. */
#define SAME_SHARE 1e-9

struct url_input {
	struct latency_input input;
	const struct input_context *context;
	char *name;
	struct scraper *scraper;
	struct url_owner *owner; /* NULL if there are no processes to find */
	struct opt_bool has_servers;
	struct scraper_status status;
	int64_t announced_resets;
};

static struct url_input *url_input_of(struct latency_input *input)
{
	return CONTAINER_OF(input, struct url_input, input);
}

static void request_page(struct latency_input *input)
{
	scraper_request_page(url_input_of(input)->scraper);
}

static void update_listener(struct latency_input *input)
{
	scraper_set_listener(url_input_of(input)->scraper, &url_input_of(input)->context->listener);
}

/*
 * The scraper's thread does not fill the store itself, because the hold history is up to date only
 * during a sampling pass.
 */
static void collect_counts(struct latency_input *input, int64_t deadline_ns)
{
	struct url_input *page = url_input_of(input);
	struct store *store = page->context->store;
	size_t count;

	scraper_wait(page->scraper, deadline_ns);
	struct scraper_batch *batches = scraper_collect(page->scraper, &count, &page->status);

	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		if (page->status.facts.metrics[metric].family[0])
			store_declare_metric(store, page->name, metric);
	for_each(batch, batches, count) {
		store_add_histogram(store, page->name, batch->metric, batch->period,
				    &batch->histogram);
		histogram_clear(&batch->histogram);
	}
	free(batches);
	if (page->status.resets != page->announced_resets)
		events_add(page->context->source->events, EVENT_INFO, "counter-reset", 0,
			   "%.200s: its counters fell, as after a restart; counting goes on from "
			   "there",
			   page->name);
	page->announced_resets = page->status.resets;
}

static struct opt_real summary_percentile(const struct scraped_metric *facts, double percent)
{
	for_each(quantile, facts->quantiles, facts->quantile_count)
		if (fabs(quantile->share - percent / 100) < SAME_SHARE)
			return known_real(quantile->ms);
	return (struct opt_real){ 0 };
}

/* A Prometheus summary has no buckets, so its percentiles are the server's own. */
static void use_summary(const struct scraped_metric *facts, struct latency_stats *stats)
{
	if (stats->count && !stats->p50_ms.known) {
		stats->p50_ms = summary_percentile(facts, 50);
		stats->p99_ms = summary_percentile(facts, 99);
	}
}

/* Adds to @series what the last page said and the store does not keep. */
static void complete_series(const struct scraped_page *page, bool is_fresh,
			    struct latency_series *series, struct arena *arena)
{
	const struct scraped_metric *facts = &page->metrics[series->metric];

	series->family = facts->family[0] ? arena_text(arena, facts->family) : NULL;
	series->bad_lines = page->bad_lines;
	if (is_fresh) {
		series->in_flight = page->in_flight;
		series->queued = page->queued;
	}
	use_summary(facts, &series->window);
	use_summary(facts, &series->recent);
	for_each(slo, series->slos, series->slo_count) {
		if (series->window.count && !slo->value_ms.known && facts->quantile_count)
			slo_tracker_use_summary(slo, summary_percentile(facts, slo->percent.value));
		if (facts->finest_ms.known && slo->limit_ms.value < facts->finest_ms.value)
			slo->note = SLO_NOTE_TOO_FINE;
	}
}

/* Returns whether the figures are current. If they are not, it appends why to @reason. */
static bool check_freshness(const struct url_input *page, int64_t now_ns, struct strbuf *reason)
{
	const struct scraper_status *status = &page->status;
	int64_t waited_ns = status->busy_ns.known ? now_ns - status->busy_ns.value : 0;

	if (status->failure[0])
		strbuf_append(reason, "%s", status->failure);
	else if (waited_ns > LATE_NS)
		strbuf_append(reason, "no answer for %s; the server is slow or unreachable",
			      units_duration(waited_ns).text);
	else if (!status->read_ns.known)
		strbuf_append(reason, "waiting for the first page");
	else
		return true;
	return false;
}

static void find_servers(struct latency_input *input, struct snapshot *draft,
			 const struct sample_request *request)
{
	struct url_input *page = url_input_of(input);

	if (page->owner && page->context->listener.servers_found)
		page->has_servers = url_owner_update(page->owner, &page->context->listener,
						     &page->status.peer, draft, request);
}

static void remark_on_servers(const struct url_input *page, struct strbuf *reason)
{
	if (page->has_servers.known && !page->has_servers.value && !page->status.failure[0])
		strbuf_append_item(reason, "; ",
				   "no GPU process of this node was found behind it%s, so it makes "
				   "none online; a rule such as --online does",
				   geteuid() ? " (root may find more)" : "");
}

static struct input_health report_health(struct latency_input *input, struct snapshot *draft,
					 const struct sample_request *request)
{
	struct url_input *page = url_input_of(input);
	const struct scraper_status *status = &page->status;
	int64_t now_ns = clock_now_ns(page->context->source->clock);
	struct input_health health = { .state = SOURCE_STALE };
	struct strbuf reason = { 0 };
	bool is_current = check_freshness(page, now_ns, &reason);

	(void)request;
	if (is_current)
		strbuf_append(&reason, "%s", status->facts.remark);
	if (is_current && status->facts.has_latency)
		health.state = SOURCE_OK;
	if (status->read_ns.known)
		health.age_ms = known_int((now_ns - status->read_ns.value) / NS_PER_MS);
	remark_on_servers(page, &reason);
	if (reason.length)
		text_format(health.reason, sizeof(health.reason), "%.200s: %s", page->name,
			    reason.text);
	for_each(series, draft->latency, draft->latency_count)
		if (text_equal(series->source, page->name))
			complete_series(&status->facts, is_current, series, draft->arena);
	return health;
}

static void close_input(struct latency_input *input)
{
	struct url_input *page = url_input_of(input);

	scraper_close(page->scraper);
	url_owner_free(page->owner);
	free(page->name);
	free(page);
}

struct latency_input *url_input_open(const struct input_context *context, const struct url *url,
				     struct error *error)
{
	struct scraper *scraper = scraper_open(context->source, url, context->covers_all, error);

	if (!scraper)
		return NULL;
	struct url_input *page = memory_alloc(1, sizeof(*page));

	page->context = context;
	page->name = memory_copy_text(url->shown);
	page->scraper = scraper;
	if (context->source->is_live && !url->is_file)
		page->owner = url_owner_new(context->source, page->name);
	page->input = (struct latency_input){
		.name = page->name,
		.begin = request_page,
		.collect = collect_counts,
		.find_servers = find_servers,
		.report = report_health,
		.close = close_input,
		.update_listener = update_listener,
	};
	update_listener(&page->input);
	store_declare(context->store, page->name);
	return &page->input;
}
