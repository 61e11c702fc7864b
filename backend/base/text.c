/* Cleans, formats, trims and parses text: see qos/text.h. */
#include "qos/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/settings.h"

#define LONGEST_COMPARED_WORD 64

/* Returns the length of the UTF-8 sequence at @bytes, or 0 if it is not a valid one. */
static size_t decode_utf8(const unsigned char *bytes, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;

	*code = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	*code &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3fU);
	}
	bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;

	return *code < smallest[length] || *code > 0x10ffff || is_surrogate ? 0 : length;
}

/* These are the C0 and C1 controls, the line separators, and the overrides of text direction. */
static bool is_control_code(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

void text_clean(char *text)
{
	char *out = text;

	while (*text) {
		uint32_t code;
		size_t length = decode_utf8((const unsigned char *)text, &code);

		if (!length || is_control_code(code)) {
			*out++ = '?';
			text += length ? length : 1;
			continue;
		}
		while (length--)
			*out++ = *text++;
	}
	*out = '\0';
}

char *text_vformat(char *buffer, size_t size, const char *format, va_list arguments)
{
	if (vsnprintf(buffer, size, format, arguments) < 0)
		buffer[0] = '\0';
	text_clean(buffer);
	return buffer;
}

char *text_format(char *buffer, size_t size, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text_vformat(buffer, size, format, arguments);
	va_end(arguments);
	return buffer;
}

char *text_append(char *buffer, size_t size, const char *format, ...)
{
	size_t used = strlen(buffer);
	va_list arguments;

	va_start(arguments, format);
	text_vformat(buffer + used, size - used, format, arguments);
	va_end(arguments);
	return buffer;
}

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

char *text_trim(char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text;
}

size_t text_replace_no_break_spaces(char *text, size_t length)
{
	/* Most text has none, and memchr() finds that out fastest. */
	char *to = memchr(text, NO_BREAK_SPACE[0], length);

	if (!to)
		return length;
	for (const char *from = to; from < text + length; to++) {
		const char *rest = text_after(from, NO_BREAK_SPACE);

		*to = (char)(rest ? ' ' : *from);
		from = rest ? rest : from + 1;
	}
	*to = '\0';
	return (size_t)(to - text);
}

char *text_trim_pasted(char *text)
{
	text_replace_no_break_spaces(text, strlen(text));
	return text_trim(text);
}

bool text_list_equal(const struct text_list *one, const struct text_list *other)
{
	for (size_t i = 0; i < one->count && i < other->count; i++)
		if (!text_equal(one->items[i], other->items[i]))
			return false;
	return one->count == other->count;
}

bool text_equal(const char *one, const char *other)
{
	return one && other ? strcmp(one, other) == 0 : one == other;
}

bool text_to_u64(const char *text, int base, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, base);
	return isxdigit((unsigned char)*text) && end != text && !*end && !errno;
}

bool text_to_int(const char *text, int64_t min, int64_t max, int64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoll(text, &end, 10);
	return end != text && !*end && !errno && *value >= min && *value <= max;
}

bool text_to_real(const char *text, double *value)
{
	char *end;

	*value = strtod(text, &end);
	return end != text && !*end && isfinite(*value);
}

/* This is the Levenshtein distance, computed one row of the table at a time. */
size_t text_distance(const char *one, const char *other)
{
	size_t width = strnlen(other, LONGEST_COMPARED_WORD);
	size_t height = strnlen(one, LONGEST_COMPARED_WORD);
	size_t row[LONGEST_COMPARED_WORD + 1];

	for (size_t x = 0; x <= width; x++)
		row[x] = x;
	for (size_t y = 0; y < height; y++) {
		size_t diagonal = row[0]++;

		for (size_t x = 1; x <= width; x++) {
			bool same = tolower((unsigned char)one[y]) ==
				    tolower((unsigned char)other[x - 1]);
			size_t replaced = diagonal + !same;

			diagonal = row[x];
			row[x] = MIN(replaced, MIN(row[x], row[x - 1]) + 1);
		}
	}
	return row[width];
}
