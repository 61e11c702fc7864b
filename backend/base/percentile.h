/* The one definition of a percentile for live latencies, the simulator and the RDMA probe. */
#ifndef BASE_PERCENTILE_H
#define BASE_PERCENTILE_H

#include <math.h>
#include <stdint.h>
#include <sys/param.h>

/*
 * Returns which of @count sorted samples is the percentile, counting from 1. This is the
 * nearest-rank method: the first sample with at least @percent of all samples at or below it.
 * @count must not be 0.
 */
static inline int64_t percentile_rank(double percent, int64_t count)
{
	/* The small term keeps a rounding error from adding a whole rank, as for 99.9% of 1000. */
	int64_t rank = (int64_t)ceil(percent * (double)count / 100 - 1e-9);

	return MIN(MAX(rank, 1), count);
}

#endif
