#include "base/timestamp.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"

/* Returns what follows the whole seconds, or NULL. */
static const char *parse_date_and_time(const char *text, bool is_loose, struct tm *parts)
{
	static const char *const loose_formats[] = { "%Y-%m-%d %H:%M:%S", "%Y/%m/%d %H:%M:%S" };
	const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", parts);

	for_each(format, loose_formats, ARRAY_SIZE(loose_formats))
		if (!rest && is_loose)
			rest = strptime(text, *format, parts);
	return rest;
}

static bool parse_zone(const char *text, bool is_loose, long *offset_s)
{
	struct tm zone = { 0 };

	text += strspn(text, " ");
	*offset_s = 0;
	if (is_loose && (!*text || strcasecmp(text, "UTC") == 0))
		return true;
	const char *end = strptime(text, "%z", &zone);

	*offset_s = zone.tm_gmtoff;
	return end && !*end;
}

bool timestamp_parse(const char *text, enum timestamp_syntax syntax, struct timespec *time)
{
	bool is_loose = syntax == TIMESTAMP_LOOSE;
	struct tm parts = { 0 };
	const char *rest = parse_date_and_time(text, is_loose, &parts);
	long fraction_ns = 0, offset_s;

	if (!rest)
		return false;
	if (*rest == '.' || (*rest == ',' && is_loose))
		for (long scale = NS_PER_S / 10; isdigit((unsigned char)*++rest); scale /= 10)
			fraction_ns += (*rest - '0') * scale;
	if (!parse_zone(rest, is_loose, &offset_s))
		return false;
	*time = (struct timespec){ .tv_sec = timegm(&parts) - offset_s, .tv_nsec = fraction_ns };
	return true;
}

struct timestamp_text timestamp_format(int64_t time_ms)
{
	/* Before 1970 the remainder is negative, and borrows a second. */
	bool borrows = time_ms % MS_PER_S < 0;
	time_t seconds = time_ms / MS_PER_S - borrows;
	struct timestamp_text result = { "" };
	struct tm parts;

	if (gmtime_r(&seconds, &parts))
		strftime(result.text, sizeof(result.text), "%FT%T", &parts);
	text_append(result.text, sizeof(result.text), ".%03dZ",
		    (int)(time_ms % MS_PER_S + borrows * MS_PER_S));
	return result;
}
