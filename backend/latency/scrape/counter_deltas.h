/*
 * Turns each metrics page into what happened since the page before. A Prometheus server gives only
 * totals since it started, so this remembers them and subtracts. It also gathers what else the
 * page says, such as the load. Only the scraper's thread uses it.
 */
#ifndef LATENCY_SCRAPE_COUNTER_DELTAS_H
#define LATENCY_SCRAPE_COUNTER_DELTAS_H

#include "latency/scrape/page_parser.h"
#include "latency/store/histogram.h"

#define SCRAPED_MAX_QUANTILES 16

struct summary_quantile {
	double share, ms; /* share is from 0 to 1 */
};

/* What a page says about one metric, apart from its counters. */
struct scraped_metric {
	char family[256];	   /* empty if the page has none for it */
	struct opt_real finest_ms; /* the first bound of its buckets */
	/*
	 * These are a summary's quantiles, over the server's own window. If it has several label
	 * sets, each is the highest among them.
	 */
	struct summary_quantile quantiles[SCRAPED_MAX_QUANTILES];
	size_t quantile_count;
};

/* What a page says, apart from the increases of its counters. */
struct scraped_page {
	struct scraped_metric metrics[METRIC_COUNT];
	struct opt_int in_flight, queued;
	enum gauge_refresh refresh; /* of in_flight */
	struct opt_real tokens;	    /* all that the server has generated */
	bool has_latency, was_reset;
	int64_t bad_lines;
	char remark[1280]; /* what the operator should know about the page; may be empty */
};

/* The requests that were counted for one metric since the page before. */
struct metric_increase {
	struct histogram histogram; /* release it with histogram_clear() */
	double reach_ms;	    /* the longest that one can have begun before it was counted */
};

/* The counters as they were last seen, sorted. A zeroed struct takes them all to be zero. */
struct counter_deltas {
	struct series_counters *series;
	size_t count;
};

/*
 * Fills in @facts and @increases from a finished @page, and remembers its counters. The label sets
 * of a family are added up. One whose counters fell adds nothing until the next page.
 */
void counter_deltas_update(struct counter_deltas *deltas, const struct page_parser *page,
			   struct scraped_page *facts,
			   struct metric_increase increases[METRIC_COUNT]);
void counter_deltas_clear(struct counter_deltas *deltas);

#endif
