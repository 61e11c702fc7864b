#include "latency/buckets.h"

#include <math.h>

#include "qos/memory.h"

struct opt_real buckets_quantile(const struct bucket *buckets, size_t count, double quantile)
{
	struct bucket below = { 0 };
	double total = 0;

	/* A page that was written while counting went on can have counts that fall. */
	for_each(bucket, buckets, count)
		total = fmax(total, bucket->count);
	if (count < 2 || buckets[count - 1].bound != INFINITY || total <= 0)
		return (struct opt_real){ 0 };
	double rank = quantile * total;

	for_each(bucket, buckets, count - 1) {
		if (bucket->count >= rank && bucket->count > below.count) {
			double share = (rank - below.count) / (bucket->count - below.count);

			if (bucket == buckets && bucket->bound <= 0)
				return known_real(bucket->bound);
			return known_real(below.bound + (bucket->bound - below.bound) * share);
		}
		below = (struct bucket){ bucket->bound, fmax(below.count, bucket->count) };
	}
	return known_real(below.bound);
}
