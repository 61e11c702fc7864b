/* One metrics page, read by a thread of its own: when asked, and as often as the governor wants. */
#ifndef LATENCY_SCRAPE_SCRAPER_H
#define LATENCY_SCRAPE_SCRAPER_H

#include "latency/scrape/counter_deltas.h"
#include "latency/scrape/url.h"
#include "latency/store/listener.h"
#include "latency/store/series.h"
#include "snapshot/source.h"

struct scraper_status {
	struct scraped_page facts; /* of the last good page */
	struct opt_int read_ns;	   /* when that came */
	struct opt_int busy_ns;	   /* since when the next is being fetched */
	char failure[512];	   /* of the last attempt; empty if it succeeded */
	struct endpoint peer;
	int64_t resets;
};

struct scraper_batch {
	enum metric metric;
	struct sample_period period;
	struct histogram histogram;
};

/* With @covers_all it reads one page and counts all of it; else the first is only a baseline. */
struct scraper *scraper_open(const struct source_context *context, const struct url *url,
			     bool covers_all, struct error *error);
/* Never waits, and leaves the governor and the clock alone from then on. */
void scraper_close(struct scraper *scraper);

/* From then on that governor alone, which may be NULL, is told of each page. */
void scraper_set_listener(struct scraper *scraper, const struct latency_listener *listener);

/* Has it fetch a page, unless it just did. */
void scraper_request_page(struct scraper *scraper);
/* Waits for that page until @deadline_ns on the system clock, unless the server is a slow one. */
void scraper_wait(struct scraper *scraper, int64_t deadline_ns);

/* Hands over what has been counted since the last call. Clear each histogram and free the array. */
struct scraper_batch *scraper_collect(struct scraper *scraper, size_t *count,
				      struct scraper_status *status);

#endif
