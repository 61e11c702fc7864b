/*
 * Reads one Prometheus metrics page again and again, on a thread of its own: once for each
 * snapshot, and more often while the listener (the governor) wants it. Each page goes through
 * fetcher.h, page_parser.h and counter_deltas.h. The functions below are for the sampler's thread.
 */
#ifndef LATENCY_SCRAPE_SCRAPER_H
#define LATENCY_SCRAPE_SCRAPER_H

#include "latency/scrape/counter_deltas.h"
#include "latency/scrape/url.h"
#include "latency/store/listener.h"
#include "latency/store/series.h"
#include "snapshot/source.h"

struct scraper_status {
	struct scraped_page facts; /* of the last good page */
	struct opt_int read_ns;	   /* when that page came */
	struct opt_int busy_ns;	   /* when the present fetch began; unknown between fetches */
	char failure[512];	   /* of the last attempt; empty if it succeeded */
	struct endpoint peer;	   /* the server that was last reached */
	int64_t resets;		   /* how often the server's counters have fallen */
};

/* The requests that the server counted for one metric between two pages. */
struct scraper_batch {
	enum metric metric;
	struct sample_period period;
	struct histogram histogram;
};

/*
 * Starts the thread. With @covers_all it reads one page and counts all requests since the server
 * started. Otherwise the first page is only the baseline for the second.
 */
struct scraper *scraper_open(const struct source_context *context, const struct url *url,
			     bool covers_all, struct error *error);
/*
 * Tells the thread to end and free the scraper, without waiting for it. Once this returns, the
 * thread no longer uses the listener or the clock.
 */
void scraper_close(struct scraper *scraper);

/* Copies @listener. Once this returns, the previous listener is not called again. */
void scraper_set_listener(struct scraper *scraper, const struct latency_listener *listener);

/* Has the thread fetch a page, unless it began one within the last half refresh. */
void scraper_request_page(struct scraper *scraper);
/* Waits for that page until @deadline_ns on the system clock, unless the server is a slow one. */
void scraper_wait(struct scraper *scraper, int64_t deadline_ns);

/* Hands over what has been counted since the last call. Clear each histogram and free the array. */
struct scraper_batch *scraper_collect(struct scraper *scraper, size_t *count,
				      struct scraper_status *status);

#endif
