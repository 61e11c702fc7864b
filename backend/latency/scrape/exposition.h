/* One line of Prometheus' text format or of OpenMetrics. */
#ifndef LATENCY_SCRAPE_EXPOSITION_H
#define LATENCY_SCRAPE_EXPOSITION_H

#include <stddef.h>

#define EXPOSITION_MAX_LABELS 64

struct exposition_label {
	const char *name, *value;
};

/* It points into the line. */
struct exposition_sample {
	const char *name; /* not ended by a NUL */
	size_t name_length;
	struct exposition_label labels[EXPOSITION_MAX_LABELS];
	size_t label_count;
	double value; /* may be infinite or NaN */
};

/*
 * Each changes the text, and returns NULL or what is wrong with it. A comment or a blank line gives
 * an empty name. A series is a name with its labels, and nothing after them.
 */
const char *exposition_parse(char *line, size_t length, struct exposition_sample *sample);
const char *exposition_parse_series(char *text, struct exposition_sample *sample);

/* NULL if there is no such label. */
const char *exposition_label(const struct exposition_sample *sample, const char *name);
/* NaN unless the label is a number. */
double exposition_label_number(const struct exposition_sample *sample, const char *name);

#endif
