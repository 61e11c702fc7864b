/*
 * Decides which headings of a CSV trace, or which keys of a JSON one, name the three values that
 * the simulator needs. A heading counts only if all of it is understood, so that max_output_tokens
 * or response_time is never taken for one of them. The manual gives the same rules under --trace.
 */
#ifndef TOOLS_SIMULATE_HEADINGS_H
#define TOOLS_SIMULATE_HEADINGS_H

#include "qos/error.h"
#include "tools/simulate/csv.h"

/* A heading that does not fit into this names nothing. */
#define HEADING_SIZE 64

enum trace_column {
	COLUMN_TIME,
	COLUMN_INPUT,
	COLUMN_OUTPUT,
	COLUMNS
};

struct trace_layout {
	size_t places[COLUMNS]; /* the index of the cell that holds each column */
	int64_t time_unit_ns;	/* 0 if the headings do not say */
	bool needs_time_unit;	/* seconds must not be assumed */
};

enum headings_result {
	HEADINGS_NONE,	   /* no column is named */
	HEADINGS_SOME,	   /* a column is missing */
	HEADINGS_DOUBTFUL, /* all are named, but one of them twice */
	HEADINGS_FOUND,
};

/* Sets @layout if the result is HEADINGS_FOUND, and otherwise @error. */
enum headings_result headings_find_layout(const struct csv_cells *headings, bool is_json,
					  struct trace_layout *layout, struct error *error);

/* Returns what messages call @column. */
const char *headings_column_name(enum trace_column column);

#endif
