/* The forms in which a line gives the latency of one request. */
#ifndef LATENCY_LOGS_LINE_FORMATS_H
#define LATENCY_LOGS_LINE_FORMATS_H

#include "latency/store/field_name.h"
#include "qos/error.h"

enum line_kind {
	LINE_VALUES,
	LINE_EMPTY,   /* blank, a comment or a heading */
	LINE_FOREIGN, /* about something else */
	LINE_REFUSED, /* its latency is impossible or ambiguous */
};

struct line_values {
	struct opt_real ms[METRIC_COUNT];
};

/* What earlier lines said. Zeroed at first. */
struct forms {
	struct label heading; /* for bare numbers */
	bool has_values;
};

/* @line is changed. A foreign or refused one sets @error. */
enum line_kind forms_parse(struct forms *forms, char *line, struct line_values *values,
			   struct error *error);

#endif
