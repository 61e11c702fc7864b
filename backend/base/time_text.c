/* Parses a point in time as an operator types it; see qos/time_text.h. */
#include "qos/time_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/timestamp.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

#define DAY_MS (MS_PER_S * 24 * 3600)
#define MOST_DAYS 36500

bool time_text_parse_local(const char *text, const char *format, int64_t day_ms, int64_t *time_ms)
{
	time_t day = day_ms / MS_PER_S;
	struct tm parts = { 0 };

	localtime_r(&day, &parts);
	parts.tm_hour = parts.tm_min = parts.tm_sec = 0;
	parts.tm_isdst = -1;
	const char *rest = strptime(text, format, &parts);

	if (rest && *rest == ':')
		rest = strptime(rest, ":%S", &parts);
	int given_day = parts.tm_mday;

	*time_ms = mktime(&parts) * MS_PER_S;
	/* mktime() turns February 30 into a day in March. */
	return rest && !*rest && parts.tm_mday == given_day;
}

/* Returns a moment of the day before. A day is not always 24 hours long, so it goes by midnight. */
static int64_t find_day_before(int64_t now_ms)
{
	int64_t midnight_ms;

	time_text_parse_local("", "", now_ms, &midnight_ms);
	return midnight_ms - DAY_MS / 2;
}

static bool parse_named_day(const char *text, const char *name, int64_t day_ms, int64_t *time_ms)
{
	if (strncasecmp(text, name, strlen(name)) != 0)
		return false;
	text += strlen(name);
	return time_text_parse_local(text, *text ? " %H:%M" : "", day_ms, time_ms);
}

static bool parse_calendar(const char *text, int64_t now_ms, int64_t *time_ms)
{
	static const char *const formats[] = { "%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M" };
	struct timespec time;

	for_each(format, formats, ARRAY_SIZE(formats))
		if (strspn(text, "0123456789") == 4 &&
		    time_text_parse_local(text, *format, now_ms, time_ms))
			return true;
	/* A time without a zone would be taken as UTC here, but a valid one has matched above. */
	if (timestamp_parse(text, TIMESTAMP_RFC3339, &time) ||
	    (strpbrk(text + MIN(strlen(text), strlen("2026-03-01")), "+-Zz") &&
	     timestamp_parse(text, TIMESTAMP_LOOSE, &time)) ||
	    (strcasestr(text, "UTC") && timestamp_parse(text, TIMESTAMP_LOOSE, &time))) {
		*time_ms = time.tv_sec * MS_PER_S + time.tv_nsec / NS_PER_MS;
		return true;
	}
	if (time_text_parse_local(text, "%H:%M", now_ms, time_ms))
		return *time_ms <= now_ms ||
		       time_text_parse_local(text, "%H:%M", find_day_before(now_ms), time_ms);
	return parse_named_day(text, "today", now_ms, time_ms) ||
	       parse_named_day(text, "yesterday", find_day_before(now_ms), time_ms);
}

/* Takes "7d" or "2 days" off the front of @text, since other durations have no such unit. */
static const char *scan_days(const char *text, int64_t *duration_ms)
{
	static const char *const units[] = { "days", "day", "d" };
	char *rest;
	double days = strtod(text, &rest);

	*duration_ms = 0;
	rest = text_skip_blanks(rest);
	for_each(unit, units, ARRAY_SIZE(units)) {
		if (isdigit((unsigned char)*text) && days <= MOST_DAYS &&
		    strncasecmp(rest, *unit, strlen(*unit)) == 0) {
			*duration_ms = (int64_t)(days * DAY_MS);
			return text_skip_blanks(rest + strlen(*unit));
		}
	}
	return text;
}

static bool parse_time_ago(const char *text, int64_t now_ms, int64_t *time_ms)
{
	int64_t days_ms, rest_ns = 0;
	const char *rest = scan_days(text, &days_ms);
	struct error ignored;

	if ((*rest || rest == text) && !units_parse_duration(rest, &rest_ns, &ignored))
		return false;
	*time_ms = now_ms - days_ms - rest_ns / NS_PER_MS;
	return true;
}

bool time_text_parse(const char *text, int64_t now_ms, int64_t *time_ms, struct error *error)
{
	char copy[80];
	char *words = text_trim(text_format(copy, sizeof(copy), "%s", text));
	char *ago = strcasestr(words, " ago");

	if (ago && !ago[strlen(" ago")])
		*ago = '\0';
	*time_ms = now_ms;
	/* journalctl's users write a duration before now as "-1h". */
	if (strcasecmp(words, "now") == 0 ||
	    parse_time_ago(words + (*words == '-'), now_ms, time_ms) ||
	    parse_calendar(words, now_ms, time_ms))
		return true;
	return error_set(error, STATUS_USAGE,
			 "'%.60s' is not a time; give one such as 12h, 7d, 22:00, yesterday or "
			 "'2026-03-01 14:05'",
			 text);
}
