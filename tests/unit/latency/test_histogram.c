/* Tests the percentiles of a histogram, from single samples and from a server's buckets. */
#include "support/unit.h"

#include <math.h>

#include "latency/store/histogram.h"
#include "qos/memory.h"

static int compare_reals(const void *one, const void *other)
{
	return COMPARE(*(const double *)one, *(const double *)other);
}

static void check_percentiles(unsigned short seed[3], size_t count, double decades)
{
	struct histogram parts[3] = { 0 }, total = { 0 };
	double *samples = memory_alloc(count, sizeof(double));
	double tolerance = count <= HISTOGRAM_EXACT_SAMPLES ? 0 : 0.01;

	for_each(sample, samples, count) {
		*sample = erand48(seed) < 0.02 ? 0 : 20 * pow(10, (erand48(seed) - 0.5) * decades);
		histogram_add(&parts[nrand48(seed) % 3], *sample);
	}
	for_each(part, parts, ARRAY_SIZE(parts)) {
		histogram_merge(&total, part);
		histogram_clear(part);
	}
	array_sort(samples, count, sizeof(double), compare_reals);
	for (size_t percent = 1; percent <= 100; percent += 7) {
		double exact = samples[(percent * count + 99) / 100 - 1];
		struct opt_real got = histogram_percentile(&total, (double)percent);

		assert_true(got.known && fabs(got.value - exact) <= tolerance * exact);
		assert_true(got.value >= samples[0] && got.value <= samples[count - 1]);
	}
	histogram_clear(&total);
	free(samples);
}

TEST(percentiles_are_exact_or_within_one_percent)
{
	static const size_t counts[] = { 1, 2, 100, 2048, 2049, 6100, 20000 };
	unsigned short seed[3] = { 1, 2, 3 };

	for_each(count, counts, ARRAY_SIZE(counts))
		for (int decades = 0; decades <= 12; decades += 3)
			check_percentiles(seed, *count, decades);
}

TEST(counted_requests_interpolate_while_their_bounds_agree)
{
	const struct bucket buckets[] = { { 100, 0 }, { 250, 10 }, { INFINITY, 10 } };
	struct histogram histogram = { 0 };

	histogram_add_counted(&histogram, 10, 1380, buckets, 3);
	histogram_add_counted(&histogram, 10, 1380, buckets, 3);
	struct latency_stats stats = histogram_stats(&histogram);

	assert_true(stats.p50_ms.value == 175 && fabs(stats.p99_ms.value - 248.5) < 1e-9);
	histogram_add_counted(&histogram, 10, 1380, NULL, 0);
	stats = histogram_stats(&histogram);
	assert_true(!stats.p50_ms.known && stats.mean_ms.value == 138);
	histogram_clear(&histogram);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_are_exact_or_within_one_percent),
		cmocka_unit_test(counted_requests_interpolate_while_their_bounds_agree),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
