#include "latency/store/value_parse.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "qos/clock.h"
#include "qos/text.h"
#include "qos/units.h"

#define UNICODE_MINUS "\xe2\x88\x92"

static bool is_digit(char character)
{
	return isdigit((unsigned char)character);
}

static bool is_letter(char character)
{
	return !isascii((unsigned char)character) || isalpha((unsigned char)character);
}

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (is_letter(text[length]))
		length++;
	return length;
}

static const char *skip_blanks(const char *text)
{
	const char *rest = text_after(text, NO_BREAK_SPACE);

	return rest ? rest : text + strspn(text, " \t");
}

static const char *skip_sign(const char *text)
{
	const char *rest = text_after(text, UNICODE_MINUS);

	return rest ? rest : text + (*text == '+' || *text == '-');
}

static bool is_not_finite(const char *text)
{
	size_t length = word_length(text);

	return (length == 3 && !strncasecmp(text, "nan", length)) ||
	       ((length == 3 || length == 8) && !strncasecmp(text, "infinity", length));
}

bool value_starts_with_number(const char *text)
{
	text = skip_sign(text);
	return is_digit(text[*text == '.']) || is_not_finite(text);
}

bool value_continues_number(const char *text)
{
	return *text && strchr(",.:'_", *text) && is_digit(text[1]);
}

static int64_t take_unit(const char **text)
{
	const char *word = skip_blanks(*text);
	size_t length = word_length(word);
	char unit[16] = "";

	/* In "12 min=3" the word belongs to what follows. */
	if (length >= sizeof(unit) || word[length] == '=' || word[length] == '_')
		return 0;
	int64_t unit_ns = units_time_scale(memcpy(unit, word, length));

	if (unit_ns)
		*text = word + length;
	return unit_ns;
}

size_t value_unit_length(const char *text)
{
	const char *rest = text;

	take_unit(&rest);
	return (size_t)(rest - text);
}

static const char *refuse(struct error *error, const char *reason)
{
	error_set(error, STATUS_FAILED, "%s", reason);
	return NULL;
}

static const char *take_number(const char *text, double *value, struct error *error)
{
	const char *digits = skip_sign(text);
	char *rest;

	if (!is_digit(digits[*digits == '.']) || strncasecmp(digits, "0x", 2) == 0)
		return refuse(error, "it is not a finite decimal number");
	*value = strtod(digits, &rest);
	if (digits != text && *text != '+' && *value != 0)
		return refuse(error, "a latency cannot be negative");
	if (*rest == ',' && is_digit(rest[1]))
		return refuse(error, "the comma could mark decimals, thousands or columns; write "
				     "12.5 or 1250, or pick a column with --latency-regex");
	if (value_continues_number(rest) || is_digit(*skip_blanks(rest)))
		return refuse(error, "it has several numbers; pick one with --latency-regex");
	return rest;
}

static double to_ms(double value, int64_t unit_ns)
{
	return unit_ns == NS_PER_MS ? value : value * (double)unit_ns / NS_PER_MS;
}

const char *value_parse_prefix(const char *text, int64_t unit_ns, double *ms, struct error *error)
{
	*ms = 0;
	do {
		double value;

		text = take_number(text, &value, error);
		if (!text)
			return NULL;
		int64_t own_unit_ns = take_unit(&text);

		if (!own_unit_ns && is_letter(*text))
			return refuse(error, "its unit is unknown; use ns, us, ms or s");
		if (!own_unit_ns && !unit_ns)
			return refuse(error, "it has no unit; write 12 ms or latency_ms=12, or "
					     "name the unit in --latency-regex");
		*ms += to_ms(value, own_unit_ns ? own_unit_ns : unit_ns);
		unit_ns = 0;
	} while (is_digit(*text));
	return *ms <= VALUE_LONGEST_MS ? text : refuse(error, "it is longer than a year");
}

bool value_parse(const char *text, int64_t unit_ns, double *ms, struct error *error)
{
	const char *rest = value_parse_prefix(skip_blanks(text), unit_ns, ms, error);

	if (rest && *skip_blanks(rest))
		return error_set(error, STATUS_FAILED,
				 "more than a number and a time unit; use --latency-regex");
	return rest != NULL;
}
