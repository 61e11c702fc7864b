#include "latency/verdict/significance.h"

#include <math.h>
#include <stdlib.h>

#include "qos/memory.h"

/* Longer batches are less alike, but fewer batches say less about the variance. */
#define WANTED_BATCHES 20
/* The risk at each look. A hold is looked at every second, so it is far below the usual 5%. */
#define RISK 0.002
/* A change of the mean by less than this factor is no news, however certain it is. */
#define SMALLEST_EFFECT 1.1
/* "No difference" needs a gain of this factor to be ruled out, at that risk. */
#define RULED_OUT_EFFECT 1.25
#define RULING_OUT_RISK 0.05
#define MOST_CORRELATION 0.9
/* This is the least spread that is believed, and keeps equal latencies from dividing by 0. */
#define LEAST_VARIANCE 1e-6

struct batches {
	double *values; /* the logarithm of each batch's mean */
	size_t count;
	double mean;
	double squares, neighbour_products; /* sums over the deviations from the mean */
};

static void measure_spread(struct batches *batches)
{
	for_each(value, batches->values, batches->count)
		batches->mean += *value / (double)batches->count;
	for_each(value, batches->values, batches->count) {
		double deviation = *value - batches->mean;

		batches->squares += deviation * deviation;
		if (value > batches->values)
			batches->neighbour_products += deviation * (value[-1] - batches->mean);
	}
}

/* A batch has at least @length ticks. Ticks that are left over at the end are not used. */
static struct batches make_batches(const struct tick_sums *sums, size_t length)
{
	struct batches batches = { 0 };
	struct tick_sum batch = { 0 };
	size_t ticks = 0;

	for_each(tick, sums->ticks, sums->count) {
		batch.count += tick->count;
		batch.sum_ms += tick->sum_ms;
		if (++ticks < length || batch.count < FEWEST_REQUESTS)
			continue;
		if (isfinite(batch.sum_ms) && batch.sum_ms > 0)
			*ARRAY_PUSH(batches.values, batches.count) =
				log(batch.sum_ms / (double)batch.count);
		batch = (struct tick_sum){ 0 };
		ticks = 0;
	}
	measure_spread(&batches);
	return batches;
}

/* Returns the variance of the mean of @count values of variance 1, with that lag-1 correlation. */
static double variance_of_mean(size_t count, double correlation)
{
	double sum = 1, power = 1;

	for (size_t lag = 1; lag < count; lag++) {
		power *= correlation;
		sum += 2 * power * (1 - (double)lag / (double)count);
	}
	return sum / (double)count;
}

/* Returns the chance that Student's t exceeds @t, by Wallace's approximation. */
static double upper_tail(double t, double freedom)
{
	double z = (8 * freedom + 1) / (8 * freedom + 3) * sqrt(freedom * log1p(t * t / freedom));

	return erfc(copysign(z, t) / M_SQRT2) / 2;
}

static enum verdict_outcome compare_batches(const struct batches *before,
					    const struct batches *during, size_t tests)
{
	double count = (double)(before->count + during->count);
	double squares = fmax(before->squares + during->squares, LEAST_VARIANCE * count);
	double seen = (before->neighbour_products + during->neighbour_products) / squares;
	/* Few batches show too little correlation: about (1 + 3r) / n for each stretch. */
	double correlation =
		fmin(fmax(seen + 2 * (1 + 3 * fmax(seen, 0)) / count, 0), MOST_CORRELATION);
	double before_share = variance_of_mean(before->count, correlation);
	double during_share = variance_of_mean(during->count, correlation);
	/* Correlated values stay close to their own mean, and so understate the variance. */
	double variance = squares / (count - (double)before->count * before_share -
				     (double)during->count * during_share);
	double error = sqrt(variance * (before_share + during_share));
	double squared = correlation * correlation;
	/* The shorter stretch bounds the degrees of freedom, since its spread may be its own. */
	double freedom = fmin(fmax((count - 2) * (1 - squared) / (1 + squared), 2),
			      2 * ((double)MIN(before->count, during->count) - 1));
	double gain = before->mean - during->mean;

	if (fabs(gain) >= log(SMALLEST_EFFECT) &&
	    upper_tail(fabs(gain) / error, freedom) <= RISK / (double)tests)
		return gain > 0 ? VERDICT_HELPED : VERDICT_SLOWER;
	return upper_tail((log(RULED_OUT_EFFECT) - gain) / error, freedom) <= RULING_OUT_RISK
		       ? VERDICT_NO_DIFFERENCE
		       : VERDICT_UNCLEAR;
}

enum verdict_outcome significance_compare_periods(const struct tick_sums *before,
						  const struct tick_sums *during, size_t tests)
{
	size_t longest = MIN(before->count, during->count) / FEWEST_BATCHES;
	size_t length = MIN((before->count + during->count) / WANTED_BATCHES, longest);
	struct batches earlier = make_batches(before, length), later = make_batches(during, length);
	enum verdict_outcome outcome = MIN(earlier.count, later.count) < FEWEST_BATCHES
					       ? VERDICT_TOO_FEW
					       : compare_batches(&earlier, &later, MAX(tests, 1));

	free(earlier.values);
	free(later.values);
	return outcome;
}
