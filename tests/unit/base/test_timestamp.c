/* Tests parsing and writing calendar times: base/timestamp.h. */
#include "support/unit.h"

#include "base/timestamp.h"
#include "qos/clock.h"
#include "qos/memory.h"

#define NOON_S 1769860800 /* 2026-01-31T12:00:00Z */

TEST(a_zone_and_a_fraction_are_applied)
{
	struct timespec time;

	assert_true(
		timestamp_parse("2026-01-31T13:00:00.000000025+01:00", TIMESTAMP_RFC3339, &time));
	assert_int_equal(time.tv_sec, NOON_S);
	assert_int_equal(time.tv_nsec, 25);
	assert_false(timestamp_parse("2026-01-31T12:00:00Z and more", TIMESTAMP_LOOSE, &time));
	assert_false(timestamp_parse("2026-01-31", TIMESTAMP_LOOSE, &time));
}

TEST(the_forms_of_other_programs_need_the_loose_syntax)
{
	static const char *const forms[] = { "2026-01-31 12:00:00.5Z", "2026/01/31 12:00:00.5Z",
					     "2026-01-31T12:00:00,5Z", "2026-01-31T12:00:00.5 utc",
					     "2026-01-31T12:00:00.5" };
	struct timespec time;

	for_each(form, forms, ARRAY_SIZE(forms)) {
		assert_false(timestamp_parse(*form, TIMESTAMP_RFC3339, &time));
		assert_true(timestamp_parse(*form, TIMESTAMP_LOOSE, &time));
		assert_int_equal(time.tv_sec, NOON_S);
		assert_int_equal(time.tv_nsec, NS_PER_S / 2);
	}
}

TEST(times_are_written_in_utc_to_the_millisecond)
{
	assert_string_equal(timestamp_format(NOON_S * MS_PER_S + 7).text,
			    "2026-01-31T12:00:00.007Z");
	assert_string_equal(timestamp_format(-1).text, "1969-12-31T23:59:59.999Z");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_zone_and_a_fraction_are_applied),
		cmocka_unit_test(the_forms_of_other_programs_need_the_loose_syntax),
		cmocka_unit_test(times_are_written_in_utc_to_the_millisecond),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
