/*
 * Parses one latency as logs write it: "12.5", "0.0125 s", "49µs", "1m 30s". It refuses what could
 * be misread, such as "1,250", because a wrong latency would mislead the governor.
 */
#ifndef LATENCY_STORE_VALUE_PARSE_H
#define LATENCY_STORE_VALUE_PARSE_H

#include <stddef.h>
#include <stdint.h>

#include "qos/error.h"

/* A value of more than a year is refused: it must be some other number, such as a timestamp. */
#define VALUE_LONGEST_MS (365 * 24 * 3600e3)

/* Returns whether @text starts like a number, even one that we refuse, such as "-3" or "nan". */
bool value_starts_with_number(const char *text);

/* Returns whether @text starts with a separator and a digit, as ",250" in "1,250" does. */
bool value_continues_number(const char *text);

/*
 * Returns the length of the blanks and the time unit at the start of @text, or 0 without a unit.
 */
size_t value_unit_length(const char *text);

/* Returns whether @text starts with a number and a time unit. */
bool value_has_unit(const char *text);

/* Returns whether another number with a unit comes next in @rest, as in a row of a table. */
bool value_precedes_another(const char *rest);

/* Returns whether the number at @value may end a duration that starts earlier in @line. */
bool value_is_later_part(const char *line, const char *value);

/*
 * Parses the latency at the start of @text into *@ms. Returns what follows it, or NULL. A number
 * without a unit counts in @unit_ns, and is refused if that is 0.
 */
const char *value_parse_prefix(const char *text, int64_t unit_ns, double *ms, struct error *error);

/* Does as value_parse_prefix(), but fails if anything other than blanks follows the latency. */
bool value_parse(const char *text, int64_t unit_ns, double *ms, struct error *error);

#endif
