#include "latency/store/distribution.h"

#include <math.h>
#include <stdlib.h>

#include "qos/memory.h"

/* The first bound is 10 to this power, in milliseconds. */
#define FIRST_DECADE (-3)

/* Returns cumulative counts at round bounds, from 1 us up to the greatest sample. */
static struct bucket *count_samples(const struct histogram *window, size_t *count)
{
	static const double steps[] = { 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8 };
	struct bucket *buckets = NULL;
	double bound = -1;

	for (size_t i = 0; bound < window->max_ms; i++) {
		int decade = (int)(i / ARRAY_SIZE(steps)) + FIRST_DECADE;
		double step = steps[i % ARRAY_SIZE(steps)];

		bound = decade < 0 ? step / pow(10, -decade) : step * pow(10, decade);
		*ARRAY_PUSH(buckets, *count) = (struct bucket){
			bound,
			round(histogram_share(window, bound).least * (double)window->count),
		};
	}
	return buckets;
}

/* Drops the empty buckets at both ends, and joins neighbours to fit LATENCY_MAX_BINS. */
static void add_bins(const struct bucket *buckets, size_t count, struct latency_series *series,
		     struct arena *arena)
{
	size_t first = 0;

	while (first < count && buckets[first].count <= 0)
		first++;
	while (count > first + 1 && buckets[count - 2].count >= buckets[count - 1].count)
		count--;
	size_t stride = (count - first + LATENCY_MAX_BINS - 1) / LATENCY_MAX_BINS;

	for (; first < count; first += stride) {
		struct bucket below = first ? buckets[first - 1] : (struct bucket){ 0 };
		struct bucket top = buckets[MIN(first + stride, count) - 1];

		*ARENA_PUSH(arena, series->distribution, series->bin_count) = (struct latency_bin){
			.above_ms = { isfinite(below.bound), below.bound },
			.up_to_ms = { isfinite(top.bound), top.bound },
			.count = llround(top.count) - llround(below.count),
		};
	}
}

void distribution_report(const struct histogram *window, struct latency_series *series,
			 struct arena *arena)
{
	size_t count = 0;

	if (!window->raw_count) {
		add_bins(window->buckets, window->bucket_count, series, arena);
		return;
	}
	struct bucket *buckets = count_samples(window, &count);

	add_bins(buckets, count, series, arena);
	free(buckets);
}
