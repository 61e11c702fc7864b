/* Tests durations, quantities and percentiles: qos/units.h and base/percentile.h. */
#include "support/unit.h"

#include "base/percentile.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/units.h"

TEST(durations_need_a_unit)
{
	static const struct {
		const char *text;
		int64_t ns;
	} good[] = {
		{ "500ms", 500 * NS_PER_MS },
		{ "1.5 S", 1500 * NS_PER_MS },
		{ "1m30s", 90 * NS_PER_S },
		{ "250µs", 250 * NS_PER_US },
		{ "0", 0 },
	};
	static const char *const bad[] = { "",	    "30",   "-5s",  "5 parsecs", "s",
					   "1..5s", "1m30", "1e3s", "99999h" };
	struct error error;
	int64_t ns;

	for_each(row, good, ARRAY_SIZE(good)) {
		assert_true(units_parse_duration(row->text, &ns, &error));
		assert_int_equal(ns, row->ns);
	}
	for_each(text, bad, ARRAY_SIZE(bad)) {
		assert_false(units_parse_duration(*text, &ns, &error));
		assert_int_equal(error.status, STATUS_USAGE);
	}
}

TEST(quantities_are_short)
{
	assert_string_equal(units_duration(1900 * NS_PER_US).text, "1.9 ms");
	assert_string_equal(units_duration(300 * NS_PER_S).text, "5 min");
	assert_string_equal(units_stopwatch(23400).text, "0:23");
	assert_string_equal(units_stopwatch(3723000).text, "1:02:03");
	assert_string_equal(units_bytes(INT64_C(61) << 30).text, "61.0G");
	assert_string_equal(units_bytes(INT64_C(1023) << 20).text, "1.0G");
	assert_string_equal(units_count(8412).text, "8412");
	assert_string_equal(units_count(12345).text, "12.3k");
}

TEST(a_time_unit_is_one_whole_word)
{
	int64_t unit_ns;

	assert_string_equal(units_scan_time_unit("µs, next", &unit_ns), ", next");
	assert_true(units_to_ms(1500, unit_ns) == 1.5);
	assert_string_equal(units_scan_time_unit("msgs=3", &unit_ns), "=3");
	assert_int_equal(unit_ns, 0);
	assert_string_equal(units_scan_time_unit("millisecondsandmuchmore", &unit_ns), "");
	assert_int_equal(unit_ns, 0);
}

TEST(a_percentile_is_the_nearest_rank)
{
	assert_int_equal(percentile_rank(0, 10), 1);
	assert_int_equal(percentile_rank(50, 5), 3);
	assert_int_equal(percentile_rank(99, 101), 100);
	assert_int_equal(percentile_rank(99.9, 1000), 999);
	assert_int_equal(percentile_rank(100, 7), 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(durations_need_a_unit),
		cmocka_unit_test(quantities_are_short),
		cmocka_unit_test(a_time_unit_is_one_whole_word),
		cmocka_unit_test(a_percentile_is_the_nearest_rank),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
