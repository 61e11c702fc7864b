#include "support/unit.h"

#include "base/procfs.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

static const char *cleaned(const char *text)
{
	static char buffer[64];

	return text_format(buffer, sizeof(buffer), "%s", text);
}

TEST(cleaning_keeps_text_and_replaces_what_steers_a_terminal)
{
	assert_string_equal(cleaned("训练 µs \xf0\x9f\x94\xa5"), "训练 µs \xf0\x9f\x94\xa5");
	assert_string_equal(cleaned("a\x1b[2J\n\x7f"), "a?[2J??");
	assert_string_equal(cleaned("\xc2\x9bm"), "?m");
	assert_string_equal(cleaned((const char[]){ '\xe2', '\x80', '\xae', 'x', 0 }), "?x");
	assert_string_equal(cleaned("\xc0\xaf|\xed\xa0\x80|\xe8\xae"), "??|???|??");
}

TEST(cleaning_random_bytes_twice_changes_nothing_more)
{
	unsigned short seed[3] = { 1, 2, 3 };

	for (int round = 0; round < 5000; round++) {
		char once[24] = "", twice[24];

		for (size_t i = 0; i < sizeof(once) - 1; i++)
			once[i] = (char)(1 + nrand48(seed) % 255);
		text_clean(once);
		assert_string_equal(text_format(twice, sizeof(twice), "%s", once), once);
		assert_null(strpbrk(once, "\x1b\n\r\a\x7f\xff"));
	}
}

TEST(numbers_are_taken_whole_or_not_at_all)
{
	uint64_t big;
	int64_t small;
	double real;

	assert_true(text_to_u64("18446744073709551615", 10, &big) && big == UINT64_MAX);
	assert_false(text_to_u64("18446744073709551616", 10, &big));
	assert_false(text_to_u64("-1", 10, &big));
	assert_false(text_to_u64("12x", 10, &big));
	assert_false(text_to_int("256", 0, 255, &small));
	assert_false(text_to_int("", 0, 255, &small));
	assert_false(text_to_real("nan", &real));
	assert_int_equal(text_distance("max-hodl", "MAX-HOLD"), 2);
}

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

TEST(a_process_name_cannot_forge_its_stat_fields)
{
	struct procfs_stat stat;

	assert_true(procfs_parse_stat(
		"77 (a) R 1 (b) S 42 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 9001 20", &stat));
	assert_string_equal(stat.name, "a) R 1 (b");
	assert_int_equal(stat.state, 'S');
	assert_int_equal(stat.parent, 42);
	assert_int_equal(stat.id.start_time, 9001);
	assert_false(procfs_parse_stat("77 (cut) S 42 3", &stat));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cleaning_keeps_text_and_replaces_what_steers_a_terminal),
		cmocka_unit_test(cleaning_random_bytes_twice_changes_nothing_more),
		cmocka_unit_test(numbers_are_taken_whole_or_not_at_all),
		cmocka_unit_test(durations_need_a_unit),
		cmocka_unit_test(quantities_are_short),
		cmocka_unit_test(a_process_name_cannot_forge_its_stat_fields),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
