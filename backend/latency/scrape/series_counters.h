/* The counters of one label set of one family, in milliseconds. */
#ifndef LATENCY_SCRAPE_SERIES_COUNTERS_H
#define LATENCY_SCRAPE_SERIES_COUNTERS_H

#include "latency/scrape/page_parser.h"
#include "latency/store/histogram.h"

struct series_counters {
	uint32_t family;
	uint64_t labels;
	double count;
	double sum_ms; /* NaN if unknown */
	struct bucket *buckets;
	size_t bucket_count;
};

/* From the rows of one label set. False if they are not whole, as in a page that was cut off. */
bool series_counters_read(struct series_counters *counters, const struct page_row *rows,
			  size_t count, int64_t unit_ns);
void series_counters_release(struct series_counters *counters);

/* By family and labels, like the rows of a page. */
int series_counters_compare(const void *one, const void *other);

/* False if @now cannot have grown from @before. */
bool series_counters_follows(const struct series_counters *now,
			     const struct series_counters *before);
/* @before is NULL for counters that were all zero. */
void series_counters_add_increase(const struct series_counters *now,
				  const struct series_counters *before,
				  struct histogram *histogram);

double series_counters_to_ms(double value, int64_t unit_ns);

#endif
