/* Tests splitting a stream into lines: base/lines.h. */
#include "support/unit.h"

#include "base/lines.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"

static void log_line(void *log, char *line, size_t length)
{
	assert_true(!line || strlen(line) == length);
	strbuf_append(log, "[%s]", line ? line : "too long");
}

/*
 * Feeds @stream in pieces of every size, with the options set in @options, and checks each result.
 */
static void assert_lines(struct lines options, const char *stream, const char *expected,
			 size_t line_count)
{
	size_t length = strlen(stream);

	for (size_t piece = 1; piece <= length; piece++) {
		char *bytes = memory_copy_text(stream);
		struct lines lines = options;
		struct strbuf log = { 0 };

		lines.handle = log_line;
		lines.context = &log;
		for (size_t at = 0; at < length; at += piece)
			lines_feed(&lines, bytes + at, MIN(piece, length - at));
		lines_finish(&lines);
		free(bytes);
		assert_string_equal(log.text, expected);
		assert_int_equal(lines.number, line_count);
	}
}

TEST(lines_are_the_same_however_the_bytes_arrive)
{
	assert_lines((struct lines){ .limit = 8 },
		     BYTE_ORDER_MARK "one\r\n\n0123456789abcdef\n12345678\nlast",
		     "[one][][too long][12345678][last]", 5);
}

TEST(a_lone_cr_ends_a_line_only_on_request)
{
	struct lines with_cr = { .limit = 8, .cr_ends_line = true };

	assert_lines((struct lines){ .limit = 8 }, "a\rb\n", "[a?b]", 1);
	assert_lines(with_cr, "a\rb\r\nc\r\r\nd\r\re\n\nf\r", "[a][b][c][d][][e][][f]", 8);
	assert_lines(with_cr, "0123456789\r12345678\r", "[too long][12345678]", 2);
}

TEST(no_break_spaces_become_plain_only_on_request)
{
	static const char stream[] = NO_BREAK_SPACE "1" NO_BREAK_SPACE "µs\n";

	assert_lines((struct lines){ .limit = 16, .replaces_no_break_spaces = true }, stream,
		     "[ 1 µs]", 1);
	assert_lines((struct lines){ .limit = 16 }, stream,
		     "[" NO_BREAK_SPACE "1" NO_BREAK_SPACE "µs]", 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_are_the_same_however_the_bytes_arrive),
		cmocka_unit_test(a_lone_cr_ends_a_line_only_on_request),
		cmocka_unit_test(no_break_spaces_become_plain_only_on_request),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
