/* The regular expressions of --latency-regex, for lines in any other form. */
#ifndef LATENCY_LOGS_LINE_REGEX_H
#define LATENCY_LOGS_LINE_REGEX_H

#include "latency/logs/line_formats.h"
#include "qos/settings.h"

/* Each is [METRIC[_UNIT]:]REGEX, whose first group is the value and whose second is its unit. */
struct patterns *patterns_compile(const struct text_list *specs, struct error *error);
void patterns_free(struct patterns *patterns);

/* Like forms_parse(). For each metric, the first pattern that matches counts. */
enum line_kind patterns_parse(const struct patterns *patterns, const char *line,
			      struct line_values *values, struct error *error);

#endif
