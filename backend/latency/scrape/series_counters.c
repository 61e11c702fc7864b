#include "latency/scrape/series_counters.h"

#include <math.h>
#include <stdlib.h>

#include "qos/memory.h"
#include "qos/units.h"

/* A larger number cannot be a count of requests, and could overflow a window's count. */
#define LARGEST_COUNT 1e12

bool series_counters_read(struct series_counters *counters, const struct page_row *rows,
			  size_t count, int64_t unit_ns)
{
	bool has_sum = false;

	*counters =
		(struct series_counters){ rows->family, rows->labels, .count = NAN, .sum_ms = NAN };
	for_each(row, rows, count) {
		has_sum |= row->part == PART_SUM;
		if (row->part == PART_SUM && row->value >= 0)
			counters->sum_ms = units_to_ms(row->value, unit_ns);
		if (row->part == PART_COUNT || (row->part == PART_BUCKET && row->key == INFINITY))
			counters->count = floor(row->value);
		if (row->part == PART_BUCKET)
			*ARRAY_PUSH(counters->buckets, counters->bucket_count) =
				(struct bucket){ units_to_ms(row->key, unit_ns), row->value };
	}
	bool has_shape = counters->bucket_count
				 ? counters->buckets[counters->bucket_count - 1].bound == INFINITY
				 : has_sum;

	if (has_shape && counters->count <= LARGEST_COUNT)
		return true;
	series_counters_release(counters);
	return false;
}

void series_counters_release(struct series_counters *counters)
{
	free(counters->buckets);
	counters->buckets = NULL;
	counters->bucket_count = 0;
}

int series_counters_compare(const void *one, const void *other)
{
	const struct series_counters *first = one, *second = other;

	return first->family != second->family ? COMPARE(first->family, second->family)
					       : COMPARE(first->labels, second->labels);
}

bool series_counters_follows(const struct series_counters *now,
			     const struct series_counters *before)
{
	if (now->count < before->count || now->sum_ms < before->sum_ms ||
	    now->bucket_count != before->bucket_count)
		return false;
	for (size_t i = 0; i < now->bucket_count; i++)
		if (now->buckets[i].bound != before->buckets[i].bound ||
		    now->buckets[i].count < before->buckets[i].count)
			return false;
	return true;
}

void series_counters_add_increase(const struct series_counters *now,
				  const struct series_counters *before, struct histogram *histogram)
{
	struct bucket *buckets = memory_alloc(now->bucket_count, sizeof(*buckets));
	double count = now->count - (before ? before->count : 0), below = 0;

	/* A page that was written while counting went on can have buckets that disagree. */
	for (size_t i = 0; i < now->bucket_count; i++) {
		double added = now->buckets[i].count - (before ? before->buckets[i].count : 0);

		below = fmin(fmax(below, added), count);
		buckets[i] = (struct bucket){ now->buckets[i].bound, below };
	}
	if ((double)histogram->count + count <= LARGEST_COUNT)
		histogram_add_counted(histogram, (int64_t)count,
				      now->sum_ms - (before ? before->sum_ms : 0), buckets,
				      now->bucket_count);
	free(buckets);
}
