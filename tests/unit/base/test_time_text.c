/* Checks the times that --since and --until take, in a zone that has just gone to summer time. */
#include "support/unit.h"

#include "base/timestamp.h"
#include "qos/memory.h"
#include "qos/time_text.h"

/* This is 2026-03-30 00:30 in that zone, after a day of 23 hours. */
#define NOW_MS INT64_C(1774823400000)

TEST(each_form_gives_its_moment)
{
	static const char *const cases[][2] = {
		{ "now", "2026-03-29T22:30:00" },
		{ "90m", "2026-03-29T21:00:00" },
		{ "-1h", "2026-03-29T21:30:00" },
		{ "7d", "2026-03-22T22:30:00" },
		{ "1d12h", "2026-03-28T10:30:00" },
		{ " 2 days ago", "2026-03-27T22:30:00" },
		{ "00:10", "2026-03-29T22:10:00" },
		{ "22:00", "2026-03-29T20:00:00" },
		{ "today", "2026-03-29T22:00:00" },
		{ "Yesterday", "2026-03-28T23:00:00" },
		{ "yesterday 18:00", "2026-03-29T16:00:00" },
		{ "2026-03-01", "2026-02-28T23:00:00" },
		{ "2026-03-01 14:05", "2026-03-01T13:05:00" },
		{ "2026-03-01T14:05:30", "2026-03-01T13:05:30" },
		{ "2026-03-01T14:05:30.250Z", "2026-03-01T14:05:30.250" },
		{ "2026-03-01 14:05:30 +05:00", "2026-03-01T09:05:30" },
		{ "2026-03-01 14:05:30 UTC", "2026-03-01T14:05:30" },
	};
	struct error error;
	int64_t time_ms;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (!time_text_parse(cases[i][0], NOW_MS, &time_ms, &error))
			fail_msg("%s", error.text);
		struct timestamp_text found = timestamp_format(time_ms);

		assert_contains(found.text, cases[i][1]);
	}
}

TEST(what_is_no_time_is_refused)
{
	static const char *const cases[] = { "",	   "5",	    "d",	 "2026-02-30",
					     "01/02/2026", "25:00", "3 dollars", "26-03-01" };
	struct error error;
	int64_t time_ms;

	for_each(text, cases, ARRAY_SIZE(cases)) {
		assert_false(time_text_parse(*text, NOW_MS, &time_ms, &error));
		assert_contains(error.text, "is not a time; give");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_form_gives_its_moment),
		cmocka_unit_test(what_is_no_time_is_refused),
	};

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	tzset();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
