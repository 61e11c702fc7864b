/* The coarse, cumulative buckets of a Prometheus histogram. */
#ifndef LATENCY_STORE_BUCKETS_H
#define LATENCY_STORE_BUCKETS_H

#include <stddef.h>

#include "qos/optional.h"

struct bucket {
	double bound;
	double count; /* of observations up to and including the bound */
};

/*
 * What Prometheus' histogram_quantile() gives for buckets in rising order, in the unit of their
 * bounds. Unknown without observations, or unless a finite bound and +Inf are among them.
 */
struct opt_real buckets_quantile(const struct bucket *buckets, size_t count, double quantile);

/* The part of all observations that is at or below some value, from 0 to 1. */
struct share_bounds {
	double least, most;
	struct opt_real estimate; /* unknown in a first or last bucket, unless it is empty */
};

struct share_bounds buckets_share(const struct bucket *buckets, size_t count, double value);

#endif
