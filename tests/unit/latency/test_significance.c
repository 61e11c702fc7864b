/*
 * Measures how often the test behind a hold's verdict is wrong, on seeded latencies that drift and
 * are correlated in time. Each hold is looked at after every second, as in the console.
 */
#include "support/unit.h"

#include <math.h>

#include "latency/verdict/significance.h"
#include "qos/memory.h"

#define TRIALS 400
#define BEFORE_TICKS 30
#define MOST_TICKS 60

/* A service whose requests are log-normal, around a level that wanders as load does. */
struct model_service {
	const char *name;
	int requests_per_s;
	double spread;	 /* of the logarithm of a single request */
	double drift;	 /* of the logarithm of the level */
	double memory_s; /* the time in which the level forgets its past */
};

static const struct model_service steady = { "steady", 20, 0.3, 0, 1 };
static const struct model_service services[] = {
	{ "independent", 20, 0.5, 0, 1 },
	{ "heavy-tailed", 5, 1.2, 0, 1 },
	{ "slow", 1, 0.5, 0, 1 },
	{ "bursts of 2 s", 10, 0.5, 0.4, 2 },
	{ "waves of 5 s", 10, 0.5, 0.3, 5 },
	{ "waves of 15 s", 10, 0.5, 0.2, 15 },
};
static unsigned short seed[3];

static double draw_normal(void)
{
	return sqrt(-2 * log1p(-erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

/* @gain is the factor by which the hold lowers latency. */
static void draw_ticks(const struct model_service *service, double gain, struct tick_sum *ticks)
{
	double kept = exp(-1 / service->memory_s), level = draw_normal();

	for (int second = 0; second < BEFORE_TICKS + 1 + MOST_TICKS; second++) {
		level = kept * level + sqrt(1 - kept * kept) * draw_normal();
		ticks[second] = (struct tick_sum){ .count = service->requests_per_s };
		for (int i = 0; i < service->requests_per_s; i++)
			ticks[second].sum_ms +=
				exp(service->drift * level + service->spread * draw_normal()) *
				(second < BEFORE_TICKS ? gain : 1);
	}
}

struct outcome_shares {
	double at_end[VERDICT_HELPED + 1];
	double ever_helped;
	double worst_look; /* the share of "helped" after the number of seconds that has most */
};

static struct outcome_shares run_holds(const struct model_service *service, double gain,
				       size_t seconds)
{
	struct tick_sum ticks[BEFORE_TICKS + 1 + MOST_TICKS];
	struct tick_sums before = { ticks, BEFORE_TICKS }, during = { ticks + BEFORE_TICKS + 1, 0 };
	struct outcome_shares shares = { 0 };
	double helped_after[MOST_TICKS + 1] = { 0 };

	memcpy(seed, (unsigned short[]){ 15, 8, 2026 }, sizeof(seed));
	for (int trial = 0; trial < TRIALS; trial++) {
		enum verdict_outcome outcome = VERDICT_TOO_FEW;
		bool has_helped = false;

		draw_ticks(service, gain, ticks);
		for (during.count = 1; during.count <= seconds; during.count++) {
			outcome = significance_compare_periods(&before, &during, 1);
			has_helped |= outcome == VERDICT_HELPED;
			helped_after[during.count] += outcome == VERDICT_HELPED ? 1.0 / TRIALS : 0;
			shares.worst_look = fmax(shares.worst_look, helped_after[during.count]);
		}
		shares.at_end[outcome] += 1.0 / TRIALS;
		shares.ever_helped += has_helped ? 1.0 / TRIALS : 0;
	}
	print_message("%-14s gain %.2f, %2zu s: helped %5.1f%% (at one look at most %5.1f%%, at "
		      "some look %5.1f%%), no "
		      "difference %5.1f%%\n",
		      service->name, gain, seconds, 100 * shares.at_end[VERDICT_HELPED],
		      100 * shares.worst_look, 100 * shares.ever_helped,
		      100 * shares.at_end[VERDICT_NO_DIFFERENCE]);
	return shares;
}

TEST(an_innocent_job_is_seldom_blamed)
{
	for_each(service, services, ARRAY_SIZE(services)) {
		struct outcome_shares shares = run_holds(service, 1, MOST_TICKS);

		assert_true(shares.worst_look <= (service->drift ? 0.05 : 0.01));
		assert_true(shares.ever_helped <= (service->drift ? 0.1 : 0.02));
	}
	assert_true(run_holds(&steady, 1, 10).at_end[VERDICT_NO_DIFFERENCE] >= 0.95);
}

TEST(a_job_that_doubles_latency_is_found_and_never_cleared)
{
	assert_true(run_holds(&steady, 2, 3).at_end[VERDICT_HELPED] >= 0.99);
	assert_true(run_holds(&steady, 1.25, 10).at_end[VERDICT_HELPED] >= 0.95);
	for_each(service, services, ARRAY_SIZE(services))
		assert_true(run_holds(service, 2, 30).at_end[VERDICT_NO_DIFFERENCE] <= 0.01);
}

TEST(too_few_requests_prove_nothing_and_equal_ones_are_no_trouble)
{
	struct tick_sum slow[] = { { 4, 400 }, { 4, 400 }, { 4, 400 } };
	struct tick_sum fast[] = { { 4, 40 }, { 4, 40 }, { 4, 40 } };
	struct tick_sums before = { slow, 3 }, during = { fast, 3 };

	assert_int_equal(significance_compare_periods(&before, &during, 1), VERDICT_HELPED);
	assert_int_equal(significance_compare_periods(&during, &before, 1), VERDICT_SLOWER);
	assert_int_equal(significance_compare_periods(&before, &before, 1), VERDICT_NO_DIFFERENCE);
	fast[2].count = 3;
	assert_int_equal(significance_compare_periods(&before, &during, 1), VERDICT_TOO_FEW);
	assert_int_equal(significance_compare_periods(&(struct tick_sums){ 0 }, &before, 1),
			 VERDICT_TOO_FEW);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_innocent_job_is_seldom_blamed),
		cmocka_unit_test(a_job_that_doubles_latency_is_found_and_never_cleared),
		cmocka_unit_test(too_few_requests_prove_nothing_and_equal_ones_are_no_trouble),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
