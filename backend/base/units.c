/* Parses durations, and formats durations, sizes and counts: see qos/units.h. */
#include "qos/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"

#define NS_PER_MINUTE (60 * NS_PER_S)
#define NS_PER_HOUR (60 * NS_PER_MINUTE)
#define LONGEST_DURATION_NS (NS_PER_HOUR * 24 * 365)

int64_t units_time_scale(const char *unit)
{
	static const struct {
		int64_t scale;
		const char *names[7];
	} units[] = {
		{ 1, { "ns", "nsec", "nanosecond", "nanoseconds" } },
		{ NS_PER_US, { "us", "µs", "μs", "usec", "microsecond", "microseconds" } },
		{ NS_PER_MS, { "ms", "msec", "millis", "millisecond", "milliseconds" } },
		{ NS_PER_S, { "s", "sec", "secs", "second", "seconds" } },
		{ NS_PER_MINUTE, { "m", "min", "mins", "minute", "minutes" } },
		{ NS_PER_HOUR, { "h", "hr", "hour", "hours" } },
	};

	for_each(known, units, ARRAY_SIZE(units))
		for (const char *const *name = known->names; *name; name++)
			if (strcasecmp(unit, *name) == 0)
				return known->scale;
	return 0;
}

const char *units_scan_time_unit(const char *text, int64_t *unit_ns)
{
	char word[16] = "";
	size_t length = 0;

	while (!isascii((unsigned char)text[length]) || isalpha((unsigned char)text[length]))
		length++;
	*unit_ns =
		length && length < sizeof(word) ? units_time_scale(memcpy(word, text, length)) : 0;
	return text + length;
}

double units_to_ms(double value, int64_t unit_ns)
{
	return unit_ns == NS_PER_MS ? value : value * (double)unit_ns / NS_PER_MS;
}

/* Adds the number and unit at the start of @text to the total. Returns the rest, or NULL. */
static const char *scan_duration_term(const char *text, double *total_ns)
{
	size_t length = strspn(text, "0123456789.");
	char number[32];
	int64_t unit_ns;
	double value;

	text_format(number, sizeof(number), "%.*s", (int)length, text);
	if (length >= sizeof(number) || !text_to_real(number, &value))
		return NULL;
	text = units_scan_time_unit(text + length + strspn(text + length, " "), &unit_ns);
	*total_ns += value * (double)unit_ns;
	return unit_ns ? text + strspn(text, " ") : NULL;
}

bool units_parse_duration(const char *text, int64_t *duration_ns, struct error *error)
{
	const char *rest = text;
	double total_ns = 0;

	if (strcmp(text, "0") != 0) {
		do
			rest = scan_duration_term(rest, &total_ns);
		while (rest && *rest);
	}
	if (!rest)
		return error_set(error, STATUS_USAGE,
				 "'%.60s' is not a duration; give a number and a unit, such as "
				 "500ms, 30s or 5m",
				 text);
	if (total_ns > (double)LONGEST_DURATION_NS)
		return error_set(error, STATUS_USAGE, "'%.60s' is longer than a year; give less",
				 text);
	*duration_ns = (int64_t)(total_ns + 0.5);
	return true;
}

static struct quantity format_in_unit(int64_t duration_ns, int64_t scale, const char *unit)
{
	double value = (double)duration_ns / (double)scale;
	bool wants_decimal = value < 9.95 && duration_ns % scale != 0;
	struct quantity result;

	text_format(result.text, sizeof(result.text), "%.*f %s", wants_decimal, value, unit);
	return result;
}

struct quantity units_duration(int64_t duration_ns)
{
	if (duration_ns >= 2 * NS_PER_HOUR)
		return format_in_unit(duration_ns, NS_PER_HOUR, "h");
	if (duration_ns >= 2 * NS_PER_MINUTE)
		return format_in_unit(duration_ns, NS_PER_MINUTE, "min");
	if (duration_ns >= NS_PER_S)
		return format_in_unit(duration_ns, NS_PER_S, "s");
	if (duration_ns >= NS_PER_MS || duration_ns == 0)
		return format_in_unit(duration_ns, NS_PER_MS, "ms");
	return format_in_unit(duration_ns, NS_PER_US, "us");
}

struct quantity units_stopwatch(int64_t duration_ms)
{
	int64_t seconds = MAX(duration_ms, 0) / MS_PER_S;
	struct quantity result;

	if (seconds >= 3600)
		text_format(result.text, sizeof(result.text), "%" PRId64 ":%02d", seconds / 3600,
			    (int)(seconds / 60 % 60));
	else
		text_format(result.text, sizeof(result.text), "%d", (int)(seconds / 60));
	text_append(result.text, sizeof(result.text), ":%02d", (int)(seconds % 60));
	return result;
}

/* Divides by @step until three digits are enough, and appends the matching letter of @prefixes. */
static struct quantity format_with_prefix(double value, double step, const char *prefixes)
{
	struct quantity result;

	value /= step;
	for (; value >= 999.5 && prefixes[1]; prefixes++)
		value /= step;
	text_format(result.text, sizeof(result.text), "%.*f%c", value < 99.95, value, *prefixes);
	return result;
}

struct quantity units_bytes(int64_t bytes)
{
	struct quantity result;

	if (bytes >= 1024)
		return format_with_prefix((double)bytes, 1024, "KMGTPE");
	text_format(result.text, sizeof(result.text), "%" PRId64, bytes);
	return result;
}

struct quantity units_count(double count)
{
	bool wants_decimal = count > 0 && count < 9.95 && count != (int)count;
	struct quantity result;

	if (count >= 9999.5)
		return format_with_prefix(count, 1000, "kMGTPE");
	text_format(result.text, sizeof(result.text), "%.*f", wants_decimal, count);
	return result;
}
