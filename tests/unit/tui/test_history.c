/*
 * Tests the console's history: how snapshots fill its bins of time, and that its size is bounded.
 */
#include <math.h>

#include "support/unit.h"
#include "tables/history.h"

static struct history history;
static struct latency_series series = { .source = "log" };

static void add_snapshot(int64_t time_ms, double p99_ms, bool is_held)
{
	struct hold hold = { 0 };
	struct process process = { .hold = is_held ? &hold : NULL };
	struct event event = { .time_ms = time_ms, .text = "news" };

	series.recent.p99_ms = (struct opt_real){ !isnan(p99_ms), p99_ms };
	history_add(&history, &(struct snapshot){ .time_ms = time_ms,
						  .processes = &process,
						  .process_count = 1,
						  .latency = &series,
						  .latency_count = 1,
						  .events = &event,
						  .event_count = 1 });
}

static double get_p99(int age)
{
	return history_value(&history, history_latency(&history, &series, 99), age);
}

TEST(history_is_binned_by_snapshot_time)
{
	history_init(&history, 1000);
	add_snapshot(10000, 90, false);
	add_snapshot(10300, 70, true);
	add_snapshot(13000, 20, true);
	add_snapshot(14000, NAN, false);
	add_snapshot(15000, 80, false);
	assert_true(get_p99(0) == 80 && isnan(get_p99(1)) && get_p99(2) == 20 && get_p99(4) == 20);
	assert_true(get_p99(5) == 90 && isnan(get_p99(6)));
	for (int age = 0; age < 7; age++)
		assert_int_equal(history_was_held(&history, age), age >= 1 && age <= 4);
	add_snapshot(12000, 5, false);
	assert_true(get_p99(0) == 5 && isnan(get_p99(1)));
	history_release(&history);
}

TEST(history_invents_nothing_for_a_pause_but_follows_a_slow_recording)
{
	history_init(&history, 1000);
	add_snapshot(1000, 90, true);
	add_snapshot(2000, 90, true);
	add_snapshot(62000, 20, false);
	for (int age = 1; age < 60; age++)
		assert_true(isnan(get_p99(age)) && !history_was_held(&history, age));
	assert_true(get_p99(0) == 20 && get_p99(60) == 90);
	add_snapshot(122000, 30, false);
	assert_true(get_p99(59) == 30);
	history_release(&history);
}

TEST(history_is_bounded)
{
	history_init(&history, 1000);
	for (int second = 0; second < 3000; second++)
		add_snapshot(second * INT64_C(1000), second, false);
	assert_true(get_p99(HISTORY_BINS - 1) == 3000 - HISTORY_BINS &&
		    isnan(get_p99(HISTORY_BINS)));
	assert_int_equal(history_event(&history, 0)->time_ms, 2999000);
	assert_null(history_event(&history, HISTORY_EVENTS));
	add_snapshot(INT64_MAX, NAN, false);
	assert_null(history_latency(&history, &series, 99));
	history_release(&history);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(history_is_binned_by_snapshot_time),
		cmocka_unit_test(history_invents_nothing_for_a_pause_but_follows_a_slow_recording),
		cmocka_unit_test(history_is_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
