#include "latency/scrape/scraper.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/thread.h"
#include "latency/scrape/fetcher.h"
#include "qos/memory.h"
#include "qos/text.h"

/* A server that took longer than this is not waited for. */
#define SLOW_NS NS_PER_S
/* After a failure, the listener gets no new attempt sooner than this. */
#define RETRY_NS (250 * NS_PER_MS)
/* A listener that wants no pages is asked again this often, however slow the refresh is. */
#define ASK_AGAIN_NS NS_PER_S

struct scraper {
	/* Only the scraper's thread changes these. */
	struct fetcher fetcher;
	struct known_metrics *known;
	struct counter_deltas deltas;
	bool covers_all;
	int64_t refresh_ns;
	/* If two pages are further apart than this, what lies between is too old for the window. */
	int64_t longest_gap_ns;
	struct opt_int baseline_ns; /* when the fetch of the last good page began */

	pthread_mutex_t lock; /* guards all that follows, and is not held during a fetch */
	pthread_cond_t changed;
	const struct clock *clock; /* NULL once closed */
	struct latency_listener listener;
	bool is_requested; /* the sampler wants a page, and its fetch has not begun */
	bool is_awaited;   /* this sampling pass made that request, so it may wait for the page */
	int64_t began_ns, took_ns; /* of the last attempt, on the system clock */
	struct scraper_status status;
	struct scraper_batch *batches;
	size_t batch_count;
};

struct scrape_result {
	bool is_good;
	struct error error;
	struct scraped_page facts;
	struct metric_increase increases[METRIC_COUNT];
};

static void read_page(struct scraper *scraper, struct scrape_result *result)
{
	struct page_parser page;

	page_parser_start(&page, scraper->known);
	result->is_good = fetcher_get(&scraper->fetcher, &page, &result->error) &&
			  page_parser_finish(&page, &result->error);
	if (result->is_good)
		counter_deltas_update(&scraper->deltas, &page, &result->facts, result->increases);
	page_parser_release(&page);
}

static void queue_increases(struct scraper *scraper, struct metric_increase *increases,
			    int64_t now_ns)
{
	struct opt_int since_ns = scraper->baseline_ns;

	if (!scraper->covers_all &&
	    (!since_ns.known || now_ns - since_ns.value > scraper->longest_gap_ns))
		return;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		int64_t reach_ns = (int64_t)(increases[metric].reach_ms * NS_PER_MS);

		if (!increases[metric].histogram.count)
			continue;
		*ARRAY_PUSH(scraper->batches, scraper->batch_count) = (struct scraper_batch){
			metric,
			{ since_ns.known, since_ns.value - reach_ns, now_ns },
			increases[metric].histogram,
		};
		increases[metric].histogram = (struct histogram){ 0 };
	}
}

static void publish_result(struct scraper *scraper, struct scrape_result *result)
{
	struct scraper_status *status = &scraper->status;
	const struct scraped_page *facts = &result->facts;
	struct opt_int began_ns = status->busy_ns;

	status->busy_ns = (struct opt_int){ 0 };
	status->peer = scraper->fetcher.peer;
	text_format(status->failure, sizeof(status->failure), "%s",
		    result->is_good ? "" : result->error.text);
	if (!result->is_good)
		return;
	status->facts = *facts;
	status->read_ns = known_int(clock_now_ns(scraper->clock));
	status->resets += facts->was_reset;
	queue_increases(scraper, result->increases, status->read_ns.value);
	scraper->baseline_ns = began_ns;
	if (scraper->listener.scraped)
		scraper->listener.scraped(scraper->listener.context, scraper->fetcher.url.shown,
					  facts->in_flight, facts->tokens, facts->refresh);
}

/* The caller holds the lock, which this releases during the fetch. */
static void scrape_once(struct scraper *scraper)
{
	struct scrape_result result = { 0 };

	scraper->is_requested = false;
	scraper->began_ns = clock_now_ns(&system_clock);
	scraper->status.busy_ns = known_int(clock_now_ns(scraper->clock));
	pthread_mutex_unlock(&scraper->lock);
	read_page(scraper, &result);
	pthread_mutex_lock(&scraper->lock);
	scraper->took_ns = clock_now_ns(&system_clock) - scraper->began_ns;
	if (scraper->clock)
		publish_result(scraper, &result);
	for_each(increase, result.increases, METRIC_COUNT)
		histogram_clear(&increase->histogram);
	pthread_cond_broadcast(&scraper->changed);
}

/*
 * Returns when to fetch next. However often the listener wants pages, the server is left alone for
 * as long as it took over the last one, unless it only waited for its step to end. A page that does
 * not give the requests in flight is of no use to the listener.
 */
static int64_t next_fetch_ns(const struct scraper *scraper)
{
	const struct scraper_status *status = &scraper->status;

	if (scraper->is_requested)
		return 0;
	if (!scraper->listener.wanted_interval_ns ||
	    (status->read_ns.known && !status->facts.in_flight.known))
		return TIME_NEVER;
	int64_t interval_ns = scraper->listener.wanted_interval_ns(scraper->listener.context,
								   scraper->fetcher.url.shown);

	if (interval_ns == TIME_NEVER)
		return clock_now_ns(&system_clock) + ASK_AGAIN_NS;
	int64_t rest_ns = status->facts.refresh == GAUGE_SILENT_IN_STEP
				  ? MIN(scraper->took_ns, interval_ns)
				  : scraper->took_ns;

	return scraper->began_ns +
	       MAX(MAX(interval_ns, scraper->took_ns + rest_ns), status->failure[0] ? RETRY_NS : 0);
}

static void free_scraper(struct scraper *scraper)
{
	fetcher_stop(&scraper->fetcher);
	free(scraper->fetcher.token_path);
	free(scraper->fetcher.ca_path);
	close(scraper->fetcher.cancel_fd);
	known_metrics_free(scraper->known);
	counter_deltas_clear(&scraper->deltas);
	for_each(batch, scraper->batches, scraper->batch_count)
		histogram_clear(&batch->histogram);
	free(scraper->batches);
	pthread_cond_destroy(&scraper->changed);
	pthread_mutex_destroy(&scraper->lock);
	free(scraper);
}

static void *run_scraper(void *argument)
{
	struct scraper *scraper = argument;

	pthread_mutex_lock(&scraper->lock);
	while (scraper->clock) {
		int64_t next_ns = next_fetch_ns(scraper);

		if (next_ns <= clock_now_ns(&system_clock))
			scrape_once(scraper);
		else
			thread_wait_until(&scraper->changed, &scraper->lock, next_ns);
	}
	pthread_mutex_unlock(&scraper->lock);
	free_scraper(scraper);
	return NULL;
}

static char *copy_path(const char *path)
{
	return path ? memory_copy_text(path) : NULL;
}

struct scraper *scraper_open(const struct source_context *context, const struct url *url,
			     bool covers_all, struct error *error)
{
	const struct settings *settings = context->settings;
	struct known_metrics *known = known_metrics_new(&settings->latency_metric, error);

	if (!known)
		return NULL;
	struct scraper *scraper = memory_alloc(1, sizeof(*scraper));

	scraper->fetcher = (struct fetcher){ *url, copy_path(settings->latency_token_file),
					     copy_path(settings->latency_ca_file),
					     .cancel_fd = thread_wakeup_open() };
	scraper->known = known;
	scraper->covers_all = covers_all;
	scraper->refresh_ns = settings->refresh_ns;
	scraper->longest_gap_ns =
		MAX(settings->window_ns, 2 * settings->refresh_ns) + FETCH_TIMEOUT_S * NS_PER_S;
	scraper->clock = context->clock;
	pthread_mutex_init(&scraper->lock, NULL);
	thread_init_condition(&scraper->changed);
	pthread_detach(thread_start("scraper", run_scraper, scraper));
	return scraper;
}

void scraper_close(struct scraper *scraper)
{
	pthread_mutex_lock(&scraper->lock);
	scraper->clock = NULL;
	thread_wakeup_signal(scraper->fetcher.cancel_fd);
	pthread_cond_broadcast(&scraper->changed);
	pthread_mutex_unlock(&scraper->lock);
}

void scraper_set_listener(struct scraper *scraper, const struct latency_listener *listener)
{
	pthread_mutex_lock(&scraper->lock);
	scraper->listener = *listener;
	pthread_mutex_unlock(&scraper->lock);
}

void scraper_request_page(struct scraper *scraper)
{
	pthread_mutex_lock(&scraper->lock);
	int64_t since_ns = clock_now_ns(&system_clock) - scraper->began_ns;
	bool is_due =
		!scraper->began_ns || (!scraper->covers_all && since_ns >= scraper->refresh_ns / 2);

	scraper->is_awaited = is_due && !scraper->is_requested && !scraper->status.busy_ns.known;
	scraper->is_requested |= scraper->is_awaited;
	pthread_cond_broadcast(&scraper->changed);
	pthread_mutex_unlock(&scraper->lock);
}

void scraper_wait(struct scraper *scraper, int64_t deadline_ns)
{
	pthread_mutex_lock(&scraper->lock);
	int64_t timeout_ns = MIN(deadline_ns - clock_now_ns(&system_clock), SLOW_NS);

	if (scraper->is_awaited && scraper->took_ns < timeout_ns)
		while ((scraper->is_requested || scraper->status.busy_ns.known) &&
		       thread_wait_until(&scraper->changed, &scraper->lock, deadline_ns))
			;
	pthread_mutex_unlock(&scraper->lock);
}

struct scraper_batch *scraper_collect(struct scraper *scraper, size_t *count,
				      struct scraper_status *status)
{
	pthread_mutex_lock(&scraper->lock);
	struct scraper_batch *batches = scraper->batches;

	*count = scraper->batch_count;
	*status = scraper->status;
	scraper->batches = NULL;
	scraper->batch_count = 0;
	pthread_mutex_unlock(&scraper->lock);
	return batches;
}
