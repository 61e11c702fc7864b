/*
 * The counters of one Prometheus series, which here means one family with one set of labels: its
 * count, its sum and its buckets, with times in milliseconds. counter_deltas.c keeps them from one
 * page to the next, and subtracts them.
 */
#ifndef LATENCY_SCRAPE_SERIES_COUNTERS_H
#define LATENCY_SCRAPE_SERIES_COUNTERS_H

#include "latency/scrape/page_parser.h"
#include "latency/store/histogram.h"

struct series_counters {
	uint32_t family; /* this and `labels` are as in struct page_row */
	uint64_t labels;
	double count;
	double sum_ms; /* NaN if unknown */
	struct bucket *buckets;
	size_t bucket_count;
};

/*
 * Fills @counters from the rows of one series. Returns false if some are missing, as in a page
 * that was cut off.
 */
bool series_counters_read(struct series_counters *counters, const struct page_row *rows,
			  size_t count, int64_t unit_ns);
void series_counters_release(struct series_counters *counters);

/* Orders two of them by family and labels, as the rows of a page are ordered. */
int series_counters_compare(const void *one, const void *other);

/* Returns false if @now cannot have grown from @before, as after a restart of the server. */
bool series_counters_follows(const struct series_counters *now,
			     const struct series_counters *before);
/* Adds @now minus @before to @histogram. @before is NULL for counters that were all zero. */
void series_counters_add_increase(const struct series_counters *now,
				  const struct series_counters *before,
				  struct histogram *histogram);

#endif
