/*
 * Finds the latency of one request in a line of a log, when no --latency-regex was given. It knows
 * three formats: a JSON object, text with named values ("latency: 12 ms"), and a bare number,
 * which may stand under a column heading. log_reader.c calls it for each line.
 */
#ifndef LATENCY_LOGS_LINE_FORMATS_H
#define LATENCY_LOGS_LINE_FORMATS_H

#include "latency/store/field_name.h"
#include "qos/error.h"

enum log_line_kind {
	LOG_LINE_VALUES,    /* it gives at least one latency */
	LOG_LINE_EMPTY,	    /* blank, a comment or a heading */
	LOG_LINE_SKIPPED,   /* no --latency-regex asks for it */
	LOG_LINE_UNRELATED, /* it is about something else */
	LOG_LINE_INVALID,   /* its latency is impossible or ambiguous */
};

struct log_line_values {
	struct opt_real ms[METRIC_COUNT];
	uint64_t subjects[METRIC_COUNT]; /* hashes, which are equal in lines of the same kind */
	bool is_unit_assumed[METRIC_COUNT];
	bool may_be_no_request; /* its name is "duration" or "elapsed", or lacks a ':' or '=' */
};

/* What the earlier lines of the same log said. Zero it before the first line. */
struct line_formats {
	struct field_name
		heading;	  /* the last heading, which gives bare numbers a metric and unit */
	bool has_foreign_heading; /* the last heading names something else, such as "p99 (ms)" */
	bool has_values;	  /* some line has given a latency */
};

/* Removes a terminal's colour codes from the @length bytes of @line. Returns the new length. */
size_t line_formats_strip_colors(char *line, size_t length);

/* Parses @line, and changes it. For an unrelated or invalid line, @error says why. */
enum log_line_kind line_formats_parse(struct line_formats *formats, char *line,
				      struct log_line_values *values, struct error *error);

#endif
