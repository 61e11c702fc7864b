/* The regular expressions of --latency-regex, for lines in any other form. */
#ifndef LATENCY_LOGS_LINE_REGEX_H
#define LATENCY_LOGS_LINE_REGEX_H

#include "latency/logs/line_formats.h"
#include "qos/settings.h"

/* Each is [METRIC[_UNIT]:]REGEX, whose first group is the value and whose second is its unit. */
struct line_regex_set *line_regex_compile(const struct text_list *specs, struct error *error);
void line_regex_free(struct line_regex_set *patterns);

/* Like line_formats_parse(). For each metric, the first pattern that matches counts. */
enum log_line_kind line_regex_parse(const struct line_regex_set *patterns, const char *line,
				    struct log_line_values *values, struct error *error);

#endif
