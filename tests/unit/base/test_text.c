/* Tests cleaning and building text, and parsing numbers: qos/text.h and qos/strbuf.h. */
#include "support/unit.h"

#include "qos/strbuf.h"
#include "qos/text.h"

static const char *cleaned(const char *text)
{
	static char buffer[64];

	return text_format(buffer, sizeof(buffer), "%s", text);
}

TEST(cleaning_keeps_text_and_replaces_terminal_control_codes)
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

	for (int attempt = 0; attempt < 5000; attempt++) {
		char once[24] = "", twice[24];

		for (size_t i = 0; i < sizeof(once) - 1; i++)
			once[i] = (char)(1 + nrand48(seed) % 255);
		text_clean(once);
		assert_string_equal(text_format(twice, sizeof(twice), "%s", once), once);
		assert_null(strpbrk(once, "\x1b\n\r\a\x7f\xff"));
	}
}

TEST(numbers_are_parsed_whole_or_not_at_all)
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

TEST(a_strbuf_separates_items_and_cleans_them)
{
	struct strbuf list = { 0 };

	strbuf_append_item(&list, ", ", "%d", 1);
	strbuf_append_item(&list, ", ", "%s", "a\xc2\x9b");
	strbuf_append(&list, ".");
	assert_string_equal(list.text, "1, a?.");
	assert_int_equal(list.length, 6);
}

TEST(a_full_strbuf_cuts_off_the_rest)
{
	struct strbuf full = strbuf_format("%*s", STRBUF_SIZE - 2, "");

	strbuf_append(&full, "abc");
	strbuf_append_item(&full, ",", "more");
	assert_int_equal(full.length, STRBUF_SIZE - 1);
	assert_string_equal(full.text + STRBUF_SIZE - 3, " a");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cleaning_keeps_text_and_replaces_terminal_control_codes),
		cmocka_unit_test(cleaning_random_bytes_twice_changes_nothing_more),
		cmocka_unit_test(numbers_are_parsed_whole_or_not_at_all),
		cmocka_unit_test(a_strbuf_separates_items_and_cleans_them),
		cmocka_unit_test(a_full_strbuf_cuts_off_the_rest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
