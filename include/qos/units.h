/* Parses durations as people type them, and formats durations, sizes and counts to be read. */
#ifndef QOS_UNITS_H
#define QOS_UNITS_H

#include <stdint.h>

#include "qos/error.h"

/* It is returned by value, so that a call can be an argument of printf: units_bytes(n).text */
struct quantity {
	char text[32];
};

/*
 * Returns the nanoseconds in one "ns", "us", "µs", "ms", "s", "m" or "h", or in a long form such as
 * "seconds". Case is ignored. It returns 0 for any other word.
 */
int64_t units_time_scale(const char *unit);

/*
 * Reads the word at the start of @text as a unit of time. Returns the end of the word, and sets
 * *@unit_ns as units_time_scale() would. A word is made of letters and bytes that are not ASCII.
 */
const char *units_scan_time_unit(const char *text, int64_t *unit_ns);

/* Converts @value, which counts units of @unit_ns, to milliseconds. Milliseconds stay exact. */
double units_to_ms(double value, int64_t unit_ns);

/* Parses "500ms", "1.5 s" or "1m30s". A number without a unit is refused, except 0. */
bool units_parse_duration(const char *text, int64_t *duration_ns, struct error *error);

struct quantity units_duration(int64_t duration_ns);  /* "1.9 ms", "30 s", "5 min" */
struct quantity units_stopwatch(int64_t duration_ms); /* "0:23", "1:02:03" */
struct quantity units_bytes(int64_t bytes);	      /* "512M", "61.0G"; powers of 1024 */
struct quantity units_count(double count);	      /* "0.5", "8412", "12.3k"; 5 cells at most */

#endif
