/* Parses a point in time as an operator types it, for --since and --until. */
#ifndef QOS_TIME_TEXT_H
#define QOS_TIME_TEXT_H

#include <stdint.h>

#include "qos/error.h"

/*
 * Accepts a duration before @now_ms ("90m", "7d", "1d12h"), a local date and time ("2026-03-01",
 * "2026-03-01 14:05"), RFC 3339, the latest such time of day ("22:00"), "now", and "today" or
 * "yesterday" with an optional time of day.
 */
bool time_text_parse(const char *text, int64_t now_ms, int64_t *time_ms, struct error *error);

/*
 * Parses @text by the strptime() @format and optional seconds, in local time. What the format lacks
 * comes from midnight on the day of @day_ms.
 */
bool time_text_parse_local(const char *text, const char *format, int64_t day_ms, int64_t *time_ms);

#endif
