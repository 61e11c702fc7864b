/*
 * Arithmetic on the coarse, cumulative buckets of a Prometheus histogram. histogram.c uses it for
 * latencies that a server has counted itself, of which we never see the single values.
 */
#ifndef LATENCY_STORE_BUCKETS_H
#define LATENCY_STORE_BUCKETS_H

#include <stddef.h>

#include "qos/optional.h"

struct bucket {
	double bound;
	double count; /* of observations up to and including the bound */
};

/*
 * Returns what Prometheus' histogram_quantile() would, in the unit of the bounds. The buckets must
 * be in rising order. The result is unknown without observations, or unless there is both a finite
 * bound and +Inf.
 */
struct opt_real buckets_quantile(const struct bucket *buckets, size_t count, double quantile);

/* The part of all observations that is at or below some value, from 0 to 1. */
struct share_bounds {
	double least, most;	  /* they differ if the value lies inside a bucket */
	struct opt_real estimate; /* unknown in a first or last bucket, unless it is empty */
};

/* Returns the share of the observations that are at or below @value. */
struct share_bounds buckets_share(const struct bucket *buckets, size_t count, double value);

#endif
