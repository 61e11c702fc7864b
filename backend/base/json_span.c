#include "base/json_span.h"

#include <stdlib.h>
#include <string.h>

#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

/* The largest double fits into this, even without an exponent. */
#define NUMBER_SIZE 400
#define REPLACEMENT_CHARACTER 0xfffd

static const char escape_letters[] = "\"\\/bfnrt", escaped_bytes[] = "\"\\/\b\f\n\r\t";

/* After a failure, `at` is the byte that was not expected. */
struct scanner {
	const char *at, *end;
	bool is_too_deep;
};

static bool skip_byte(struct scanner *scanner, char byte)
{
	bool is_there = scanner->at < scanner->end && *scanner->at == byte;

	scanner->at += is_there;
	return is_there;
}

static bool skip_one_of(struct scanner *scanner, const char *bytes)
{
	while (*bytes)
		if (skip_byte(scanner, *bytes++))
			return true;
	return false;
}

static void skip_blanks(struct scanner *scanner)
{
	while (scanner->at < scanner->end && *scanner->at <= ' ' && skip_one_of(scanner, " \t\r\n"))
		continue;
}

static bool skip_mark(struct scanner *scanner, char mark)
{
	skip_blanks(scanner);
	return skip_byte(scanner, mark);
}

static bool skip_word(struct scanner *scanner, const char *word)
{
	while (*word && skip_byte(scanner, *word))
		word++;
	return !*word;
}

static bool skip_digits(struct scanner *scanner)
{
	const char *start = scanner->at;

	while (scanner->at < scanner->end && *scanner->at >= '0' && *scanner->at <= '9')
		scanner->at++;
	return scanner->at > start;
}

static bool skip_number(struct scanner *scanner)
{
	skip_byte(scanner, '-');
	if (!skip_digits(scanner) || (skip_byte(scanner, '.') && !skip_digits(scanner)))
		return false;
	if (!skip_one_of(scanner, "eE"))
		return true;
	skip_one_of(scanner, "+-");
	return skip_digits(scanner);
}

static bool skip_escape(struct scanner *scanner)
{
	if (!skip_byte(scanner, 'u'))
		return skip_one_of(scanner, escape_letters);
	for (int digit = 0; digit < 4; digit++)
		if (!skip_one_of(scanner, "0123456789abcdefABCDEF"))
			return false;
	return true;
}

static bool skip_string(struct scanner *scanner)
{
	if (!skip_mark(scanner, '"'))
		return false;
	while (scanner->at < scanner->end && *scanner->at) {
		char byte = *scanner->at++;

		if (byte == '"')
			return true;
		if (byte == '\\' && !skip_escape(scanner))
			return false;
	}
	return false;
}

static bool scan_value(struct scanner *scanner, int depth, struct json_span *value);

/* Skips an array or object, which ends with @closer and lies within @depth others. */
static bool skip_items(struct scanner *scanner, int depth, char closer)
{
	struct json_span item;

	scanner->is_too_deep = depth == LIMIT_JSON_DEPTH;
	if (scanner->is_too_deep)
		return false;
	scanner->at++;
	if (skip_mark(scanner, closer))
		return true;
	do {
		if (closer == '}' && !(skip_string(scanner) && skip_mark(scanner, ':')))
			return false;
		if (!scan_value(scanner, depth + 1, &item))
			return false;
	} while (skip_mark(scanner, ','));
	return skip_byte(scanner, closer);
}

static bool skip_value(struct scanner *scanner, int depth, enum span_kind *kind)
{
	switch (scanner->at < scanner->end ? *scanner->at : '\0') {
	case '{':
		*kind = SPAN_OBJECT;
		return skip_items(scanner, depth, '}');
	case '[':
		*kind = SPAN_ARRAY;
		return skip_items(scanner, depth, ']');
	case '"':
		*kind = SPAN_STRING;
		return skip_string(scanner);
	case 'n':
		*kind = SPAN_NULL;
		return skip_word(scanner, "null");
	case 'f':
		*kind = SPAN_FALSE;
		return skip_word(scanner, "false");
	case 't':
		*kind = SPAN_TRUE;
		return skip_word(scanner, "true");
	default:
		*kind = SPAN_NUMBER;
		return skip_number(scanner);
	}
}

static bool scan_value(struct scanner *scanner, int depth, struct json_span *value)
{
	skip_blanks(scanner);
	value->start = scanner->at;
	bool is_valid = skip_value(scanner, depth, &value->kind);

	value->end = scanner->at;
	return is_valid;
}

bool json_span_parse(const char *text, size_t length, struct json_span *value, struct error *error)
{
	struct scanner scanner = { .at = text, .end = text + length };
	bool is_valid = scan_value(&scanner, 0, value);

	skip_blanks(&scanner);
	if (is_valid)
		return scanner.at == scanner.end ||
		       error_set(error, STATUS_FAILED,
				 "more follows the JSON, without a line feed");
	if (scanner.is_too_deep)
		return error_set(error, STATUS_FAILED,
				 "the JSON is nested deeper than the limit of %d",
				 LIMIT_JSON_DEPTH);
	if (scanner.at == scanner.end)
		return error_set(error, STATUS_FAILED, "the JSON is cut off");
	return error_set(error, STATUS_FAILED, "not JSON (unexpected character at byte %td)",
			 value->end - text + 1);
}

/* The span starts at the mark before its next item: a bracket, a comma or a colon. */
bool json_span_next_element(struct json_span *array, struct json_span *element)
{
	struct scanner scanner = { .at = array->start + 1, .end = array->end };

	if (!scan_value(&scanner, 0, element))
		return false;
	skip_blanks(&scanner);
	array->start = scanner.at;
	return true;
}

bool json_span_next_member(struct json_span *object, struct json_span *key, struct json_span *value)
{
	return json_span_next_element(object, key) && json_span_next_element(object, value);
}

static unsigned read_hex_escape(const char *escape)
{
	char digits[5] = { 0 };

	return (unsigned)strtoul(memcpy(digits, escape + 2, 4), NULL, 16);
}

/* Reads the \u escape at *@at, or the pair of them that makes one character, and moves past it. */
static unsigned read_code_point(const char **at)
{
	unsigned first = read_hex_escape(*at);

	*at += 6;
	if (first < 0xd800 || first > 0xdfff)
		return first;
	unsigned second = (*at)[0] == '\\' && (*at)[1] == 'u' ? read_hex_escape(*at) : 0;

	if (first > 0xdbff || second < 0xdc00 || second > 0xdfff)
		return REPLACEMENT_CHARACTER;
	*at += 6;
	return 0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00);
}

/* Writes the escape at *@at as UTF-8, moves past it, and returns the number of bytes. */
static size_t decode_escape(const char **at, char bytes[4])
{
	static const unsigned char first_bits[] = { 0, 0xc0, 0xe0, 0xf0 };

	if ((*at)[1] != 'u') {
		bytes[0] = escaped_bytes[strchr(escape_letters, (*at)[1]) - escape_letters];
		*at += 2;
		return 1;
	}
	unsigned code = read_code_point(at);
	size_t last = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	for (size_t i = last; i > 0; i--, code >>= 6)
		bytes[i] = (char)(0x80 | (code & 0x3f));
	bytes[0] = (char)(first_bits[last] | code);
	return last + 1;
}

void json_span_copy(struct json_span value, char *text, size_t size)
{
	bool is_string = value.kind == SPAN_STRING;
	size_t length = 0;

	for (const char *at = value.start + is_string;
	     at < value.end - is_string && length + 1 < size;) {
		char bytes[4];

		if (!is_string || *at != '\\') {
			text[length++] = *at++;
			continue;
		}
		size_t count = decode_escape(&at, bytes);

		if (length + count >= size)
			break;
		memcpy(text + length, bytes, count);
		length += count;
	}
	text[length] = '\0';
}

static bool copy_number(struct json_span value, char text[NUMBER_SIZE])
{
	json_span_copy(value, text, NUMBER_SIZE);
	return value.kind == SPAN_NUMBER && json_span_length(value) < NUMBER_SIZE;
}

bool json_span_read_int(struct json_span value, int64_t *number)
{
	char text[NUMBER_SIZE], *end;

	if (!copy_number(value, text))
		return false;
	*number = strtoll(text, &end, 10);
	return !*end;
}

bool json_span_read_real(struct json_span value, double *number)
{
	char text[NUMBER_SIZE];

	return copy_number(value, text) && text_to_real(text, number);
}
