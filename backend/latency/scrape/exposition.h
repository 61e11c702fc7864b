/*
 * Parses one line of Prometheus' text exposition format, or of OpenMetrics, in place and without
 * allocation. page_parser.c calls it for each line of a page.
 */
#ifndef LATENCY_SCRAPE_EXPOSITION_H
#define LATENCY_SCRAPE_EXPOSITION_H

#include <stddef.h>

#define EXPOSITION_MAX_LABELS 64

struct exposition_label {
	const char *name, *value;
};

/* One parsed line. Its pointers point into that line. */
struct exposition_sample {
	const char *name; /* not ended by a NUL */
	size_t name_length;
	struct exposition_label labels[EXPOSITION_MAX_LABELS];
	size_t label_count;
	double value; /* may be infinite or NaN */
};

/*
 * Parses @line, and changes it. Returns what is wrong with it, or NULL. A comment or a blank line
 * gives a name_length of 0.
 */
const char *exposition_parse(char *line, size_t length, struct exposition_sample *sample);
/* Does as exposition_parse() for a name and its labels with no value, as in --latency-metric. */
const char *exposition_parse_series(char *text, struct exposition_sample *sample);

/* Returns the label's value, or NULL if there is no such label. */
const char *exposition_label(const struct exposition_sample *sample, const char *name);
/* Returns the label's value as a number, or NaN if it is missing or is no number. */
double exposition_label_number(const struct exposition_sample *sample, const char *name);

#endif
