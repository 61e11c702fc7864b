/* The counters of one label set of one family, in milliseconds. */
#ifndef LATENCY_SCRAPE_SERIES_COUNTERS_H
#define LATENCY_SCRAPE_SERIES_COUNTERS_H

#include "latency/scrape/page_parser.h"
#include "latency/store/histogram.h"

struct tally {
	uint32_t family;
	uint64_t labels;
	double count;
	double sum_ms; /* NaN if unknown */
	struct bucket *buckets;
	size_t bucket_count;
};

/* From the rows of one label set. False if they are not whole, as in a page that was cut off. */
bool tally_read(struct tally *tally, const struct intake_row *rows, size_t count, int64_t unit_ns);
void tally_release(struct tally *tally);

/* By family and labels, like the rows of a page. */
int tally_compare(const void *one, const void *other);

/* False if @now cannot have grown from @before. */
bool tally_follows(const struct tally *now, const struct tally *before);
/* @before is NULL for counters that were all zero. */
void tally_add_increase(const struct tally *now, const struct tally *before,
			struct histogram *histogram);

double tally_to_ms(double value, int64_t unit_ns);

#endif
