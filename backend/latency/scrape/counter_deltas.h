/* Remembers a server's counters, and turns each page into what happened since the one before. */
#ifndef LATENCY_SCRAPE_COUNTER_DELTAS_H
#define LATENCY_SCRAPE_COUNTER_DELTAS_H

#include "latency/scrape/page_parser.h"
#include "latency/store/histogram.h"

#define SCRAPED_MAX_QUANTILES 16

struct summary_quantile {
	double share, ms;
};

/* What a page says about one metric, apart from its counters. */
struct scraped_metric {
	char family[256];	   /* empty if the page has none for it */
	struct opt_real finest_ms; /* the first bound of its buckets */
	/* A summary's, over the server's own window. Of several label sets, the highest. */
	struct summary_quantile quantiles[SCRAPED_MAX_QUANTILES];
	size_t quantile_count;
};

struct scraped_page {
	struct scraped_metric metrics[METRIC_COUNT];
	struct opt_int in_flight, queued;
	struct opt_real tokens;
	bool has_latency, was_reset;
	int64_t bad_lines;
	char remark[512];
};

struct metric_increase {
	struct histogram histogram; /* release it with histogram_clear() */
	double reach_ms;	    /* how long before being counted any of them can have begun */
};

/* A zeroed one takes every counter to have started at zero. */
struct counter_deltas {
	struct series_counters *series;
	size_t count;
};

/* Label sets are added up. One whose counters fell gives nothing until the next page. */
void counter_deltas_update(struct counter_deltas *deltas, const struct page_parser *page,
			   struct scraped_page *facts,
			   struct metric_increase increases[METRIC_COUNT]);
void counter_deltas_clear(struct counter_deltas *deltas);

#endif
