/* Tests that base/regex_compile.h reads a regex as glibc does. test_limits.py tests the limits. */
#include "support/unit.h"

#include <locale.h>
#include <string.h>

#include "base/regex_compile.h"
#include "qos/memory.h"

static void assert_accepted(const char *pattern)
{
	struct error error;
	regex_t regex;

	if (!regex_compile(&regex, pattern, 0, &error))
		fail_msg("%s: %s", pattern, error.text);
	regfree(&regex);
}

static void assert_refused(const char *pattern, const char *cause)
{
	struct error error = { 0 };
	regex_t regex;

	if (regex_compile(&regex, pattern, 0, &error) || !strstr(error.text, cause) ||
	    !strstr(error.text, "; "))
		fail_msg("%s gave '%s'", pattern, error.text);
}

TEST(ordinary_regexes_are_accepted)
{
	assert_accepted(
		"^(/usr/bin/)?python3?(\\.[0-9]+)? .*(vllm|sglang).* --port[= ]80[0-9]{2}\\b");
	assert_accepted(
		"^[0-9]{4}-[0-9]{2}-[0-9]{2}T\\S+ .*id=[0-9a-f]{32} .*took ([0-9.]+) ?(ms|s)$");
	assert_accepted("([0-9]{1,3}\\.){3}[0-9]{1,3} .*\"(GET|POST) [^\"]*\" [0-9]{3} ([0-9.]+)");
	assert_accepted("took.*?([[:digit:]]+(\\.[[:digit:]]*)?)");
	assert_accepted(".{0,255}vllm");
	assert_accepted("a)");
}

TEST(brackets_and_escapes_hide_what_is_in_them)
{
	static const char *const patterns[] = {
		"[\\1]",      "[]\\1]",	   "[^]\\1]",	   "[[:alpha:]\\1]", "[[.].]\\1]",
		"[[=]=]\\1]", "[!-[]a",	   "[a{999}]",	   "a\\{999}",	     "\\\\1",
		"\\\\d",      "\\(a*\\)*", "[$^$^$^$^$^]",
	};

	for_each(pattern, patterns, ARRAY_SIZE(patterns))
		assert_accepted(*pattern);
}

TEST(nothing_hides_behind_a_bracket_or_an_escape)
{
	static const char *const patterns[] = {
		"(a)[\\]\\1", "(a)[]]\\1",	   "(a)[a-]\\1",    "(a)[[]\\1", "(a)\\[\\1]",
		"(a)\\\\\\1", "(a)[[:alpha:]]\\1", "(a)[[.[.]]\\1", "(a))\\1",
	};

	for_each(pattern, patterns, ARRAY_SIZE(patterns))
		assert_refused(*pattern, "back-reference");
	assert_refused("a{1\\0\\0\\0}", "does not begin a count");
	assert_refused("a{18446744073709551617}", "over 255");
	assert_refused("a{,256}", "over 255");
	assert_refused("(a{200}{200}", "1000 items");
	assert_refused("(){200}", "can match nothing");
}

TEST(states_are_counted_however_they_are_written)
{
	assert_refused(".*a............", "2048 states");
	assert_refused("(a|b)*a(a|b){12}", "2048 states");
	assert_refused("\\w*[a-c][[:alpha:]]{12}", "2048 states");
	assert_refused("\\b.{0,255}\\<.{0,255}\\<X", "2048 states");
	assert_accepted("[0-9]*a[0-9]{200}");
}

TEST(a_repeat_applies_to_a_whole_character)
{
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	assert_refused("(\u00e9*)*", "can match nothing");
	assert_accepted("([0-9]+) \u00b5s");
	setlocale(LC_CTYPE, "C");
}

TEST(glibc_reports_the_other_mistakes)
{
	static const char *const patterns[] = { "(a", "[a",  "[a-", "[[:a",
						"[^", "a\\", "*a",  "a{3,2}" };

	for_each(pattern, patterns, ARRAY_SIZE(patterns))
		assert_refused(*pattern, "POSIX extended regex");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ordinary_regexes_are_accepted),
		cmocka_unit_test(brackets_and_escapes_hide_what_is_in_them),
		cmocka_unit_test(nothing_hides_behind_a_bracket_or_an_escape),
		cmocka_unit_test(states_are_counted_however_they_are_written),
		cmocka_unit_test(a_repeat_applies_to_a_whole_character),
		cmocka_unit_test(glibc_reports_the_other_mistakes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
