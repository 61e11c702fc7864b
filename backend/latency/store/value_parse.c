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

/* Skips what may stand between a number and its unit: blanks, or one no-break space. */
static const char *skip_separator(const char *text)
{
	const char *rest = text_after(text, NO_BREAK_SPACE);

	return rest ? rest : text_skip_blanks(text);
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

/* If a time unit comes next, moves *@text past it and returns it. Otherwise it returns 0. */
static int64_t scan_unit(const char **text)
{
	int64_t unit_ns;
	const char *end = units_scan_time_unit(skip_separator(*text), &unit_ns);

	/* In "12 min=3" the word is the name of the next field. */
	if (!unit_ns || *end == '=' || *end == '_')
		return 0;
	*text = end;
	return unit_ns;
}

size_t value_unit_length(const char *text)
{
	const char *rest = text;

	scan_unit(&rest);
	return (size_t)(rest - text);
}

static const char *refuse_value(struct error *error, const char *reason)
{
	error_set(error, STATUS_FAILED, "%s", reason);
	return NULL;
}

static const char *scan_number(const char *text, double *value, struct error *error)
{
	const char *digits = skip_sign(text);
	char *rest;

	if (!is_digit(digits[*digits == '.']) || strncasecmp(digits, "0x", 2) == 0)
		return refuse_value(error, "it is not a finite decimal number");
	*value = strtod(digits, &rest);
	if (digits != text && *text != '+' && *value != 0)
		return refuse_value(error, "a latency cannot be negative");
	if (*rest == ',' && is_digit(rest[1]))
		return refuse_value(error,
				    "the comma could mark decimals, thousands or columns; write "
				    "12.5 or 1250, or pick a column with --latency-regex");
	if (value_continues_number(rest) || is_digit(*skip_separator(rest)))
		return refuse_value(error, "it has several numbers; pick one with --latency-regex");
	return rest;
}

const char *value_parse_prefix(const char *text, int64_t unit_ns, double *ms, struct error *error)
{
	*ms = 0;
	/* Each turn reads one part of "1m30s". Only the first may lack its unit. */
	do {
		double value;

		text = scan_number(text, &value, error);
		if (!text)
			return NULL;
		int64_t own_unit_ns = scan_unit(&text);

		if (!own_unit_ns && is_letter(*text))
			return refuse_value(error, "its unit is unknown; use ns, us, ms or s");
		if (!own_unit_ns && !unit_ns)
			return refuse_value(error,
					    "it has no unit; write 12 ms or latency_ms=12, or "
					    "name the unit in --latency-regex");
		*ms += units_to_ms(value, own_unit_ns ? own_unit_ns : unit_ns);
		unit_ns = 0;
	} while (is_digit(*text));
	return *ms <= VALUE_LONGEST_MS ? text : refuse_value(error, "it is longer than a year");
}

bool value_parse(const char *text, int64_t unit_ns, double *ms, struct error *error)
{
	const char *rest = value_parse_prefix(skip_separator(text), unit_ns, ms, error);

	if (rest && *skip_separator(rest))
		return error_set(error, STATUS_FAILED,
				 "more than a number and a time unit; use --latency-regex");
	return rest != NULL;
}
