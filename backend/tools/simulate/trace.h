/*
 * Reads the simulator's input: a file of CSV or JSON lines that says of each request when it
 * arrived, and how many input and output tokens it had. The columns are found by their headings,
 * and titles, comments and repeated headers are skipped, so that a file can be used as another tool
 * exported it.
 */
#ifndef TOOLS_SIMULATE_TRACE_H
#define TOOLS_SIMULATE_TRACE_H

#include <stddef.h>
#include <stdint.h>

#include "qos/error.h"

struct arrival {
	int64_t time_ns;
	uint32_t input_tokens, output_tokens;
	uint32_t line; /* its line in the file */
};

struct trace {
	struct arrival *arrivals; /* sorted by time, which starts at 0; the caller frees them */
	size_t count;		  /* at least 1 */
};

/* Reads all of @fd. After a failure, @error names the line, and there is nothing to free. */
bool trace_read(int fd, struct trace *trace, struct error *error);

#endif
