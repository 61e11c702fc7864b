/* A distribution of latencies in bounded memory. A zeroed histogram is an empty one. */
#ifndef LATENCY_STORE_HISTOGRAM_H
#define LATENCY_STORE_HISTOGRAM_H

#include "latency/store/buckets.h"
#include "qos/latency.h"

/* Up to this many samples are kept as they are, and give exact percentiles. */
#define HISTOGRAM_EXACT_SAMPLES 2048
/* Beyond that they are counted, in equal steps within each doubling from 1 ns to 2 years. */
#define HISTOGRAM_OCTAVES 56

struct histogram {
	int64_t count;
	double sum_ms;

	/* From histogram_add(). */
	int64_t raw_count;
	double min_ms, max_ms;
	double *samples;
	size_t sample_count;
	int64_t **octaves; /* in place of the samples; each is allocated at its first use */

	/* From histogram_add_counted(). */
	struct bucket *buckets;
	size_t bucket_count;
};

/* @ms is finite and not negative. */
void histogram_add(struct histogram *histogram, double ms);

/*
 * Adds requests that a server has counted itself, with its buckets if it has any. Percentiles are
 * then known only while all requests came with the same bounds; the mean always is.
 */
void histogram_add_counted(struct histogram *histogram, int64_t count, double sum_ms,
			   const struct bucket *buckets, size_t bucket_count);

void histogram_merge(struct histogram *histogram, const struct histogram *other);

/* Of raw samples: the nearest rank, or within 1% of it and inside their range. */
struct opt_real histogram_percentile(struct histogram *histogram, double percent);
struct share_bounds histogram_share(const struct histogram *histogram, double ms);
struct latency_stats histogram_stats(struct histogram *histogram);

/* Releases its memory, and leaves it empty and usable. */
void histogram_clear(struct histogram *histogram);

#endif
