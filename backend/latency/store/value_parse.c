#include "latency/store/value_parse.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "latency/store/field_name.h"
#include "qos/clock.h"
#include "qos/text.h"
#include "qos/units.h"

#define UNICODE_MINUS "\xe2\x88\x92"
#define DIGITS "0123456789"
/* These may stand between the parts of a duration, or between two durations. */
#define JOINERS " \t,:+-/_" NO_BREAK_SPACE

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

static bool is_in_days(const char *rest)
{
	rest = skip_separator(rest);
	return field_name_is_among(rest, word_length(rest), "d day days") &&
	       rest[word_length(rest)] != '=';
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
	/* A hint to pick one number of "01:30" would lead to a duration that is read in part. */
	if (*rest == ':' && is_digit(rest[1]))
		return refuse_value(error,
				    "a time with colons is not read as a duration; write 1m30s, or "
				    "pick another value with --latency-regex");
	if (value_continues_number(rest) || is_digit(*skip_separator(rest)))
		return refuse_value(error, "it has several numbers; pick one with --latency-regex");
	return rest;
}

/* Returns the unit after the number at @text, or 0 if either is missing. */
static int64_t peek_unit(const char *text)
{
	char *end;

	if (!is_digit(text[*text == '.']))
		return 0;
	(void)strtod(text, &end);
	const char *rest = end;

	/* The digits after a comma belong to the number, though it will be refused. */
	rest += value_continues_number(rest) && *rest == ',' ? strspn(rest, DIGITS ",.") : 0;
	return scan_unit(&rest);
}

bool value_has_unit(const char *text)
{
	return peek_unit(skip_sign(skip_separator(text))) != 0;
}

static const char *skip_joiners(const char *text)
{
	text += strspn(text, JOINERS);
	return strncasecmp(text, "and ", 4) == 0 ? text_skip_blanks(text + 4) : text;
}

bool value_precedes_another(const char *rest)
{
	return peek_unit(skip_joiners(rest)) != 0;
}

/* Returns the number that may go on with a duration after @value in @unit_ns, or NULL. */
static const char *find_next_part(const char *rest, double value, int64_t unit_ns)
{
	const char *next = skip_joiners(rest);

	if (!unit_ns || !is_digit(next[*next == '.']))
		return NULL;
	if (next == rest)
		return next;
	if (value != floor(value))
		return NULL;
	/* "1m 30" may lack its "s", but "12ms 200" is a latency and a status. */
	return (peek_unit(next) ? peek_unit(next) < unit_ns : unit_ns > NS_PER_S) ? next : NULL;
}

bool value_is_later_part(const char *line, const char *value)
{
	const char *start = value;
	char *end;

	while (start > line && !is_digit(start[-1]))
		start--;
	while (start > line && (is_digit(start[-1]) || start[-1] == '.'))
		start--;
	if (!is_digit(start[*start == '.']) || start == value)
		return false;
	double earlier = strtod(start, &end);
	const char *rest = end;
	int64_t unit_ns = scan_unit(&rest);

	return find_next_part(rest, earlier, unit_ns) == value;
}

const char *value_parse_prefix(const char *text, int64_t unit_ns, double *ms, struct error *error)
{
	int64_t last_unit_ns = 0;

	*ms = 0;
	/* Each turn reads one part of "1m 30s". */
	for (;;) {
		double value = 0;

		text = scan_number(text, &value, error);
		if (!text)
			return NULL;
		int64_t own_unit_ns = scan_unit(&text);

		if (!own_unit_ns && (is_letter(*text) || is_in_days(text)))
			return refuse_value(error, "its unit is unknown; use ns, us, ms or s");
		if (!own_unit_ns && !unit_ns && !last_unit_ns)
			return refuse_value(error,
					    "it has no unit; write 12 ms or latency_ms=12, or "
					    "name the unit in --latency-regex, as in "
					    "'request_s:NAME[^0-9]*([0-9.]+)'");
		double part_ms = units_to_ms(value, own_unit_ns ? own_unit_ns : unit_ns);
		const char *next = find_next_part(text, value, own_unit_ns);

		if ((last_unit_ns && (!own_unit_ns || own_unit_ns >= last_unit_ns)) ||
		    (next && next != text && (next != text + 1 || *text != ' ') &&
		     next != text_after(text, NO_BREAK_SPACE)))
			return refuse_value(error, "it could be one duration or two; write one as "
						   "1m30s or 1m 30s, and name a second one");
		*ms += part_ms;
		if (!next)
			break;
		text = next;
		last_unit_ns = own_unit_ns;
	}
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
