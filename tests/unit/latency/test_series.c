/* Tests the hold history, and how a series divides its samples into running and held by it. */
#include "support/unit.h"

#include "latency/store/series.h"
#include "qos/clock.h"

#define S NS_PER_S

TEST(the_hold_history_is_rewritten_and_forgets_the_oldest)
{
	struct hold_history *hold_history = hold_history_new();

	for (int64_t i = 0; i < 50000; i++)
		hold_history_record(hold_history, i * 10, i % 2 ? OFFLINE_HELD : OFFLINE_RUNNING);
	assert_int_equal(hold_history_state_during(hold_history, 1, 2), OFFLINE_UNKNOWN);
	assert_int_equal(hold_history_state_during(hold_history, 499901, 499909), OFFLINE_RUNNING);
	assert_int_equal(hold_history_state_during(hold_history, 499901, 499929), OFFLINE_UNKNOWN);
	hold_history_record(hold_history, 499900, OFFLINE_HELD);
	assert_int_equal(hold_history_state_during(hold_history, 499891, 600000), OFFLINE_HELD);
	hold_history_free(hold_history);
}

TEST(running_outlasts_a_long_hold_that_was_noticed_late)
{
	struct hold_history *hold_history = hold_history_new();
	struct series *series = series_new(hold_history, 30 * S);
	struct latency_series report;

	hold_history_record(hold_history, 0, OFFLINE_RUNNING);
	series_add(series, (struct sample_period){ false, 0, S }, 999);
	series_add(series, (struct sample_period){ true, S, 2 * S }, 100);
	series_add(series, (struct sample_period){ true, 2 * S, 4 * S }, 50);
	series_add(series, (struct sample_period){ true, 4 * S, 5 * S }, 10);
	hold_history_record(hold_history, 3 * S, OFFLINE_HELD);
	series_report(series, 6 * S, &report);
	assert_true(report.window.count == 4 && report.recent.count == 3);
	assert_true(report.running.count == 1 && report.held.count == 1);

	series_add(series, (struct sample_period){ true, 99 * S, 100 * S }, 12);
	series_report(series, 100 * S, &report);
	assert_true(report.window.count == 1 && report.held.p50_ms.value == 12);
	assert_true(report.running.p50_ms.value == 100 && report.running_age_ms.value == 98000);

	series_report(series, 131 * S, &report);
	assert_false(report.window.mean_ms.known || report.recent.p99_ms.known);
	series_free(series);
	hold_history_free(hold_history);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_hold_history_is_rewritten_and_forgets_the_oldest),
		cmocka_unit_test(running_outlasts_a_long_hold_that_was_noticed_late),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
