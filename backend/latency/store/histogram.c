#include "latency/store/histogram.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/percentile.h"
#include "qos/memory.h"

/* Each octave has this many steps, so the middle of a step is within 1/128 of all its values. */
#define STEPS 64
/* The first octave starts at 2^-21 ms, and its first step also takes all below that. */
#define FIRST_EXPONENT (-20)

static int64_t *octave_at(struct histogram *histogram, int index)
{
	if (!histogram->octaves[index])
		histogram->octaves[index] = memory_alloc(STEPS, sizeof(int64_t));
	return histogram->octaves[index];
}

static void count_in_step(struct histogram *histogram, double ms)
{
	int exponent;
	double fraction = frexp(fmax(ms, ldexp(0.5, FIRST_EXPONENT)), &exponent);
	int index = MIN(exponent - FIRST_EXPONENT, HISTOGRAM_OCTAVES - 1);

	octave_at(histogram, index)[(int)((fraction * 2 - 1) * STEPS)]++;
}

static double middle_of_step(int index, int step)
{
	return index || step ? ldexp(1 + (step + 0.5) / STEPS, index + FIRST_EXPONENT - 1) : 0;
}

static void switch_to_octaves(struct histogram *histogram)
{
	if (histogram->octaves)
		return;
	histogram->octaves = memory_alloc(HISTOGRAM_OCTAVES, sizeof(int64_t *));
	for_each(sample, histogram->samples, histogram->sample_count)
		count_in_step(histogram, *sample);
	free(histogram->samples);
	histogram->samples = NULL;
	histogram->sample_count = 0;
}

static void keep_or_count(struct histogram *histogram, double ms)
{
	if (histogram->sample_count == HISTOGRAM_EXACT_SAMPLES)
		switch_to_octaves(histogram);
	if (histogram->octaves)
		count_in_step(histogram, ms);
	else
		*ARRAY_PUSH(histogram->samples, histogram->sample_count) = ms;
}

static void extend_raw_range(struct histogram *histogram, int64_t count, double min_ms,
			     double max_ms)
{
	histogram->min_ms = histogram->raw_count ? fmin(histogram->min_ms, min_ms) : min_ms;
	histogram->max_ms = fmax(histogram->max_ms, max_ms);
	histogram->raw_count += count;
}

void histogram_add(struct histogram *histogram, double ms)
{
	histogram->count++;
	histogram->sum_ms += ms;
	extend_raw_range(histogram, 1, ms, ms);
	keep_or_count(histogram, ms);
}

static bool has_bounds(const struct histogram *histogram, const struct bucket *buckets,
		       size_t count)
{
	for (size_t i = 0; i < MIN(count, histogram->bucket_count); i++)
		if (histogram->buckets[i].bound != buckets[i].bound)
			return false;
	return count == histogram->bucket_count;
}

void histogram_add_counted(struct histogram *histogram, int64_t count, double sum_ms,
			   const struct bucket *buckets, size_t bucket_count)
{
	if (!count)
		return;
	if (!histogram->count) {
		for_each(bucket, buckets, bucket_count)
			*ARRAY_PUSH(histogram->buckets, histogram->bucket_count) = *bucket;
	} else if (has_bounds(histogram, buckets, bucket_count)) {
		for (size_t i = 0; i < bucket_count; i++)
			histogram->buckets[i].count += buckets[i].count;
	} else {
		histogram->bucket_count = 0;
	}
	histogram->count += count;
	histogram->sum_ms += sum_ms;
}

void histogram_merge(struct histogram *histogram, const struct histogram *other)
{
	histogram_add_counted(histogram, other->count, other->sum_ms, other->buckets,
			      other->bucket_count);
	if (!other->raw_count)
		return;
	extend_raw_range(histogram, other->raw_count, other->min_ms, other->max_ms);
	for_each(sample, other->samples, other->sample_count)
		keep_or_count(histogram, *sample);
	if (!other->octaves)
		return;
	switch_to_octaves(histogram);
	for (int index = 0; index < HISTOGRAM_OCTAVES; index++)
		for (int step = 0; other->octaves[index] && step < STEPS; step++)
			octave_at(histogram, index)[step] += other->octaves[index][step];
}

static int compare_samples(const void *one, const void *other)
{
	return COMPARE(*(const double *)one, *(const double *)other);
}

static double estimate_rank(const struct histogram *histogram, int64_t rank)
{
	for (int index = 0; index < HISTOGRAM_OCTAVES; index++) {
		for (int step = 0; histogram->octaves[index] && step < STEPS; step++) {
			rank -= histogram->octaves[index][step];
			if (rank <= 0)
				return middle_of_step(index, step);
		}
	}
	return histogram->max_ms;
}

struct opt_real histogram_percentile(struct histogram *histogram, double percent)
{
	if (!histogram->raw_count)
		return buckets_quantile(histogram->buckets, histogram->bucket_count, percent / 100);
	if (histogram->raw_count != histogram->count)
		return (struct opt_real){ 0 };
	int64_t rank = percentile_rank(percent, histogram->count);

	if (histogram->octaves) {
		double estimate = estimate_rank(histogram, rank);

		return known_real(fmin(fmax(estimate, histogram->min_ms), histogram->max_ms));
	}
	array_sort(histogram->samples, histogram->sample_count, sizeof(double), compare_samples);
	return known_real(histogram->samples[rank - 1]);
}

static int64_t count_up_to(const struct histogram *histogram, double ms)
{
	int64_t count = 0;

	if (ms < histogram->min_ms || ms >= histogram->max_ms)
		return ms < histogram->min_ms ? 0 : histogram->raw_count;
	for_each(sample, histogram->samples, histogram->sample_count)
		count += *sample <= ms;
	for (int index = 0; histogram->octaves && index < HISTOGRAM_OCTAVES; index++)
		for (int step = 0;
		     histogram->octaves[index] && step < STEPS && middle_of_step(index, step) <= ms;
		     step++)
			count += histogram->octaves[index][step];
	return count;
}

struct share_bounds histogram_share(const struct histogram *histogram, double ms)
{
	if (!histogram->raw_count)
		return buckets_share(histogram->buckets, histogram->bucket_count, ms);
	double share = (double)count_up_to(histogram, ms) / (double)histogram->raw_count;

	return (struct share_bounds){ share, share, known_real(share) };
}

struct latency_stats histogram_stats(struct histogram *histogram)
{
	if (!histogram->count)
		return (struct latency_stats){ 0 };
	return (struct latency_stats){
		.count = histogram->count,
		.mean_ms = { isfinite(histogram->sum_ms),
			     histogram->sum_ms / (double)histogram->count },
		.p50_ms = histogram_percentile(histogram, 50),
		.p99_ms = histogram_percentile(histogram, 99),
	};
}

void histogram_clear(struct histogram *histogram)
{
	for (int index = 0; histogram->octaves && index < HISTOGRAM_OCTAVES; index++)
		free(histogram->octaves[index]);
	free(histogram->octaves);
	free(histogram->samples);
	free(histogram->buckets);
	memset(histogram, 0, sizeof(*histogram));
}
