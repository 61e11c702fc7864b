/* Finds the named values in a line that is one JSON object, such as {"latency_ms": 12.5}. */
#ifndef LATENCY_LOGS_LINE_JSON_H
#define LATENCY_LOGS_LINE_JSON_H

#include "latency/logs/line_fields.h"

/* Fails if @line is not JSON, and says why in the error of @fields. */
bool line_json_search(struct line_fields *fields, const char *line);

#endif
