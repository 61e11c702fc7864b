/*
 * Keeps what is doubtful about the lines of a log that were counted: a unit that was only assumed,
 * and lines of several kinds. log_reader.c notes each line, and log_input.c shows the remarks.
 */
#ifndef LATENCY_LOGS_LOG_REMARKS_H
#define LATENCY_LOGS_LOG_REMARKS_H

#include "latency/logs/line_formats.h"

#define QUOTED_BYTES 60

/* A line for a message to quote. Its number is 0 until there is such a line. */
struct line_quote {
	size_t number;
	char start[QUOTED_BYTES + 2]; /* one byte more than is shown tells that the line goes on */
};

/* Zero it before the first line. */
struct log_remarks {
	struct line_quote first_lines[METRIC_COUNT]; /* that gave each metric */
	uint64_t subjects[METRIC_COUNT];	     /* of those lines */
	struct line_quote other_kind;		     /* the first line with another subject */
	enum metric mixed_metric;
	struct line_quote without_unit; /* the first line whose unit was assumed */
	enum metric metric_without_unit;
	bool is_unit_unlikely; /* a value without a unit was below 1 */
	bool has_sure_request; /* some line left no doubt that it is a request */
	bool has_regex;	       /* the lines were picked by --latency-regex */
};

/* Appends "line 3 'its start...'" to @text. */
void line_quote_append(const struct line_quote *quote, char *text, size_t size);

void log_remarks_note(struct log_remarks *remarks, const struct log_line_values *values,
		      const struct line_quote *quote);

/* Appends each remark to @text, after "; ". @is_mostly_bad says that most lines gave nothing. */
void log_remarks_append(const struct log_remarks *remarks, bool is_mostly_bad, char *text,
			size_t size);

#endif
