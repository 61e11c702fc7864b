/* One latency as it is written: "12.5", "0.0125 s", "49µs", "1m30s". */
#ifndef LATENCY_STORE_VALUE_PARSE_H
#define LATENCY_STORE_VALUE_PARSE_H

#include <stddef.h>
#include <stdint.h>

#include "qos/error.h"

/* A latency longer than a year is some other number. */
#define VALUE_LONGEST_MS (365 * 24 * 3600e3)

/* Whether @text starts with what is meant as a number, be it one that we refuse. */
bool value_starts_with_number(const char *text);

/* Whether @text starts with a mark and a digit, which would continue a number before it. */
bool value_continues_number(const char *text);

/* The length of the blanks and the unit at the start of @text; 0 if there is no unit. */
size_t value_unit_length(const char *text);

/*
 * Reads the start of @text and returns what follows, or NULL. A bare number is in @unit_ns, and
 * refused if that is 0.
 */
const char *value_parse_prefix(const char *text, int64_t unit_ns, double *ms, struct error *error);

/* Likewise, but nothing may follow. */
bool value_parse(const char *text, int64_t unit_ns, double *ms, struct error *error);

#endif
