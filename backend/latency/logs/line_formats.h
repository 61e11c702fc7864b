/* The forms in which a line gives the latency of one request. */
#ifndef LATENCY_LOGS_LINE_FORMATS_H
#define LATENCY_LOGS_LINE_FORMATS_H

#include "latency/store/field_name.h"
#include "qos/error.h"

enum log_line_kind {
	LOG_LINE_VALUES,
	LOG_LINE_EMPTY,	    /* blank, a comment or a heading */
	LOG_LINE_UNRELATED, /* about something else */
	LOG_LINE_INVALID,   /* its latency is impossible or ambiguous */
};

struct log_line_values {
	struct opt_real ms[METRIC_COUNT];
};

/* What earlier lines said. Zeroed at first. */
struct line_formats {
	struct field_name heading; /* for bare numbers */
	bool has_values;
};

/* @line is changed. A foreign or refused one sets @error. */
enum log_line_kind line_formats_parse(struct line_formats *formats, char *line,
				      struct log_line_values *values, struct error *error);

#endif
