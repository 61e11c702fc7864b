/*
 * Decides whether latency differed between two stretches of time by more than chance.
 *
 * Requests that are close in time are alike, so a test on single requests would find an effect
 * almost every time. This one uses batch means: each stretch is cut into batches of seconds, and a
 * t-test compares the logarithms of their means. What correlation is left between neighbouring
 * batches is estimated, and widens the error as in a first-order autoregression. It needs only
 * counts and sums, which a metrics page gives exactly however coarse its buckets are.
 */
#ifndef LATENCY_VERDICT_SIGNIFICANCE_H
#define LATENCY_VERDICT_SIGNIFICANCE_H

#include "qos/verdict.h"

/* Each stretch needs this many batches, and each batch this many requests. */
#define FEWEST_BATCHES 3
#define FEWEST_REQUESTS 4

/* The requests that ended in one tick of about a second. */
struct tick_sum {
	int64_t count;
	double sum_ms;
};

/* Ticks in order of time. */
struct tick_sums {
	struct tick_sum *ticks;
	size_t count;
};

/* @tests is the number of services that are compared for this hold, which share its risk. */
enum verdict_outcome significance_compare_periods(const struct tick_sums *before,
						  const struct tick_sums *during, size_t tests);

#endif
