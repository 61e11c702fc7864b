#include "node/kfd/hexdump_parse.h"

#include <ctype.h>
#include <endian.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

#define WORD_DIGITS 8
#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/*
 * Parses eight hexadecimal digits at once, as the bytes of one 64-bit number. A big node prints
 * millions of words: this and the shortcuts for zeroes serve the benchmark test_parsing_mqds, which
 * allows ten times the time of `wc -l`.
 */
static inline bool parse_word(const char *text, uint32_t *word)
{
	uint64_t bytes;

	memcpy(&bytes, text, sizeof(bytes));
	if (bytes == EACH_BYTE('0')) {
		*word = 0;
		return true;
	}
	bytes = be64toh(bytes);
	/* Each sum carries into a byte's top bit if the byte is at or above a bound. */
	uint64_t lower = bytes | EACH_BYTE(0x20);
	uint64_t digits = (bytes + EACH_BYTE(0x80 - '0')) & ~(bytes + EACH_BYTE(0x7f - '9'));
	uint64_t letters = (lower + EACH_BYTE(0x80 - 'a')) & ~(lower + EACH_BYTE(0x7f - 'f'));

	if (((digits | letters) & ~bytes & EACH_BYTE(0x80)) != EACH_BYTE(0x80))
		return false;
	/* Each byte becomes its digit's value, and then neighbours are merged three times. */
	bytes = (bytes & EACH_BYTE(0x0f)) + (letters >> 7 & EACH_BYTE(1)) * 9;
	bytes = (bytes | bytes >> 4) & UINT64_C(0x00ff00ff00ff00ff);
	bytes = (bytes | bytes >> 8) & UINT64_C(0x0000ffff0000ffff);
	*word = (uint32_t)(bytes | bytes >> 16);
	return true;
}

static inline bool is_blank(char letter)
{
	return letter == ' ' || letter == '\t';
}

static void report_lost_line(struct hexdump *dump, const char *line, const char *why)
{
	hexdump_set_problem(dump, "line %zu %s", dump->lines.number, why);
	dump->grammar->on_gap(dump, line);
}

static void parse_words(struct hexdump *dump, uint32_t offset, const char *text, const char *end)
{
	static const char zeroes[] = " 00000000 00000000 00000000 00000000"
				     " 00000000 00000000 00000000 00000000";
	uint32_t words[HEXDUMP_LINE_WORDS] = { 0 };
	size_t count = 0;

	/* Most lines of an MQD hold only zeroes. */
	if (end - text == sizeof(zeroes) - 1 && memcmp(text, zeroes, sizeof(zeroes) - 1) == 0) {
		count = HEXDUMP_LINE_WORDS;
		text = end;
	}
	for (text = text_skip_blanks(text); count < HEXDUMP_LINE_WORDS && end - text >= WORD_DIGITS;
	     count++) {
		const char *next = text + WORD_DIGITS;

		if ((next < end && !is_blank(*next)) || !parse_word(text, &words[count]))
			break;
		text = text_skip_blanks(next);
	}
	if (count && !dump->grammar->on_words(dump, offset, words, count))
		report_lost_line(dump, "", "does not follow from the line before");
	else if (!count || text < end)
		report_lost_line(dump, "", "is cut off or garbled");
}

static void parse_text(struct hexdump *dump, char *line, const char *end)
{
	const char *text = text_skip_blanks(line);
	uint32_t offset;

	dump->has_text |= text < end;
	if (end - text > WORD_DIGITS && text[WORD_DIGITS] == ':' && parse_word(text, &offset))
		parse_words(dump, offset, text + WORD_DIGITS + 1, end);
	else if (text < end && dump->grammar->on_heading(dump, text_trim(line)))
		dump->has_heading = true;
	else if (text < end && dump->has_heading)
		report_lost_line(dump, text, "is not understood");
}

static void parse_line(void *context, char *line, size_t length)
{
	struct hexdump *dump = context;

	if (dump->is_stopped)
		return;
	if (!line) {
		dump->has_text = true;
		hexdump_set_problem(dump, "line %zu is longer than the limit of %zu KiB",
				    dump->lines.number, LIMIT_LINE_BYTES / KIB);
		dump->grammar->on_gap(dump, "");
		return;
	}
	parse_text(dump, line, line + length);
}

void hexdump_begin(struct hexdump *dump, const struct hexdump_grammar *grammar)
{
	/* A dump that was copied from a web page has no-break spaces, and may have odd line ends.
	 */
	*dump = (struct hexdump){
		.lines = { .handle = parse_line,
			   .context = dump,
			   .limit = LIMIT_LINE_BYTES,
			   .cr_ends_line = true,
			   .replaces_no_break_spaces = true },
		.grammar = grammar,
	};
}

void hexdump_end(struct hexdump *dump)
{
	lines_finish(&dump->lines);
	dump->grammar->on_end(dump);
	if (dump->has_text && !dump->has_heading)
		hexdump_set_problem(
			dump, "no line is one that the driver prints (is it UTF-16, or packed?)");
}

void hexdump_set_problem(struct hexdump *dump, const char *format, ...)
{
	va_list arguments;

	if (dump->problem[0])
		return;
	va_start(arguments, format);
	text_vformat(dump->problem, sizeof(dump->problem), format, arguments);
	va_end(arguments);
}

void hexdump_stop(struct hexdump *dump, size_t limit, const char *things)
{
	dump->problem[0] = '\0';
	hexdump_set_problem(dump, "line %zu passes the limit of %zu %s", dump->lines.number, limit,
			    things);
	dump->grammar->on_gap(dump, "");
	dump->is_stopped = true;
}

static const char *match_number(const char *text, unsigned base, uint32_t *number)
{
	const char *start = text;
	uint64_t value = 0;

	for (; base == 16 ? isxdigit((unsigned char)*text) : isdigit((unsigned char)*text);
	     text++) {
		value = value * base + (unsigned)(*text <= '9' ? *text - '0' : (*text & 7) + 9);
		if (value > INT32_MAX)
			return NULL;
	}
	*number = (uint32_t)value;
	return text > start ? text : NULL;
}

const char *hexdump_match(const char *line, const char *pattern, uint32_t *numbers)
{
	for (; line && *pattern; pattern++) {
		if (*pattern == ' ')
			line = text_skip_blanks(line);
		else if (*pattern == '%')
			line = match_number(line, *++pattern == 'x' ? 16 : 10, numbers++);
		else if (tolower((unsigned char)*line++) != tolower((unsigned char)*pattern))
			return NULL;
	}
	return line;
}

bool hexdump_match_node(const char *line, int *node, uint32_t *gpu_id)
{
	uint32_t numbers[2];

	if (!hexdump_match(line, "Node %d , gpu_id %x :", numbers))
		return false;
	*node = (int)numbers[0];
	*gpu_id = numbers[1];
	return true;
}
