/* A CSV file of requests: when each arrived, and its input and output tokens. */
#ifndef TOOLS_SIMULATE_TRACE_H
#define TOOLS_SIMULATE_TRACE_H

#include <stddef.h>
#include <stdint.h>

#include "qos/error.h"

struct arrival {
	int64_t time_ns;
	uint32_t input_tokens, output_tokens;
	uint32_t line;
};

struct trace {
	struct arrival *arrivals; /* in order of time, from 0; release with free() */
	size_t count;		  /* at least 1 */
};

/* After a failure there is nothing to release. */
bool trace_read(int fd, struct trace *trace, struct error *error);

#endif
