/* Converts between calendar times in text, as in RFC 3339, and time since 1970. */
#ifndef BASE_TIMESTAMP_H
#define BASE_TIMESTAMP_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum timestamp_syntax {
	/* "2026-01-31T12:00:00.5+01:00". The fraction is optional, and the zone may be "Z". */
	TIMESTAMP_RFC3339,
	/*
	 * As other programs export it. This also allows "2026-01-31 12:00:00" and "2026/01/31
	 * 12:00:00", a decimal comma, spaces before the zone, and "UTC" or no zone for UTC.
	 */
	TIMESTAMP_LOOSE,
};

/* It is returned by value, so that a call can be an argument of printf. */
struct timestamp_text {
	char text[40];
};

/* Parses the whole of @text. The year may be anything from 0 to 9999. */
bool timestamp_parse(const char *text, enum timestamp_syntax syntax, struct timespec *time);

/* Writes milliseconds since 1970 in UTC: "2026-01-31T11:00:00.500Z". */
struct timestamp_text timestamp_format(int64_t time_ms);

#endif
