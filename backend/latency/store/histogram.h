/*
 * A distribution of latencies in bounded memory, from which percentiles are read. It takes either
 * single samples, as from a log or the gate, or the counts that a Prometheus server has made
 * itself. A zeroed histogram is an empty one.
 */
#ifndef LATENCY_STORE_HISTOGRAM_H
#define LATENCY_STORE_HISTOGRAM_H

#include "latency/store/buckets.h"
#include "qos/latency.h"

/* Up to this many samples are kept as they are, and give exact percentiles. */
#define HISTOGRAM_EXACT_SAMPLES 2048
/*
 * More samples are only counted, in equal steps within each octave (doubling) from 1 ns to 2
 * years.
 */
#define HISTOGRAM_OCTAVES 56

struct histogram {
	int64_t count;
	double sum_ms;

	/* These describe the single ("raw") samples, from histogram_add(). */
	int64_t raw_count;
	double min_ms, max_ms;
	double *samples;
	size_t sample_count;
	int64_t **octaves; /* counts that replace `samples`; each is allocated at first use */

	/* These are a server's buckets, from histogram_add_counted(). */
	struct bucket *buckets;
	size_t bucket_count;
};

/* Adds one sample. @ms must be finite and not negative. */
void histogram_add(struct histogram *histogram, double ms);

/*
 * Adds requests that a server has counted itself, with its buckets if it has any. Percentiles are
 * then known only while all requests came with the same bounds; the mean always is.
 */
void histogram_add_counted(struct histogram *histogram, int64_t count, double sum_ms,
			   const struct bucket *buckets, size_t bucket_count);

/* Adds all that is in @other to @histogram. */
void histogram_merge(struct histogram *histogram, const struct histogram *other);

/*
 * For single samples, returns the nearest rank: exactly, or within 1% once they are only counted.
 * For a server's buckets it interpolates, and for a mixture it is unknown. It may sort the
 * samples.
 */
struct opt_real histogram_percentile(struct histogram *histogram, double percent);
/* Returns the share of the samples that took @ms or less. */
struct share_bounds histogram_share(const struct histogram *histogram, double ms);
/* Returns the count, the mean, p50 and p99. It may sort the samples. */
struct latency_stats histogram_stats(struct histogram *histogram);

/* Releases its memory, and leaves it empty and usable. */
void histogram_clear(struct histogram *histogram);

#endif
