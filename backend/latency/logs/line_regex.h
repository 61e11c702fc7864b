/*
 * Finds latencies in a line of a log with the operator's --latency-regex, in place of
 * line_formats.h. A regex can be slow, so matching runs only on a log reader's thread.
 */
#ifndef LATENCY_LOGS_LINE_REGEX_H
#define LATENCY_LOGS_LINE_REGEX_H

#include "latency/logs/line_formats.h"
#include "qos/settings.h"

/*
 * Compiles @specs. Each is [METRIC[_UNIT]:]REGEX, whose first group is the value and whose second,
 * if any, is the unit.
 */
struct line_regex_set *line_regex_compile(const struct text_list *specs, struct error *error);
/* Accepts NULL. */
void line_regex_free(struct line_regex_set *patterns);

/*
 * Searches the first LIMIT_REGEX_SUBJECT_BYTES of @line. For each metric, the first regex that
 * matches gives the value. For an unrelated or invalid line, @error says why.
 */
enum log_line_kind line_regex_parse(const struct line_regex_set *patterns, const char *line,
				    struct log_line_values *values, struct error *error);

#endif
