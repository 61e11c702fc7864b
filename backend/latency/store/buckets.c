#include "latency/store/buckets.h"

#include <math.h>

#include "qos/memory.h"

/*
 * Bounds this close, relatively, are equal: decimal text and a change of unit have rounded them.
 */
#define SAME_BOUND 1e-9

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

struct share_bounds buckets_share(const struct bucket *buckets, size_t count, double value)
{
	double total = count ? buckets[count - 1].count : 0, slack = fabs(value) * SAME_BOUND;
	struct bucket below = { 0 };

	for_each(bucket, buckets, total > 0 ? count : 0) {
		struct share_bounds share = { below.count / total, bucket->count / total, { 0 } };

		if (bucket->bound < value - slack) {
			below = *bucket;
			continue;
		}
		if (bucket->bound <= value + slack || share.least == share.most)
			return (struct share_bounds){ share.most, share.most,
						      known_real(share.most) };
		if (below.bound > 0 && isfinite(bucket->bound))
			share.estimate = known_real(
				share.least + (share.most - share.least) * (value - below.bound) /
						      (bucket->bound - below.bound));
		return share;
	}
	return (struct share_bounds){ .most = 1 };
}
