#ifndef STATS_DISTRIBUTION_H
#define STATS_DISTRIBUTION_H

#include "stats/histogram.h"
#include "util/arena.h"

/* Sets the distribution of @series: in the server's own buckets, or else between round numbers. */
void distribution_report(const struct histogram *window, struct latency_series *series,
			 struct arena *arena);

#endif
