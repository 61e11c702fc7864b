/* Reduces a histogram to the few bins that the latency view draws as a bar chart. */
#ifndef LATENCY_STORE_DISTRIBUTION_H
#define LATENCY_STORE_DISTRIBUTION_H

#include "base/arena.h"
#include "latency/store/histogram.h"

/* Sets the distribution of @series: in the server's own buckets, or else between round numbers. */
void distribution_report(const struct histogram *window, struct latency_series *series,
			 struct arena *arena);

#endif
