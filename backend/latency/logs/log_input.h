/*
 * A --latency SOURCE that is a file, a FIFO or a pipe with a line for each request. A log reader
 * (log_reader.h) fills the store from a thread of its own; this input waits for it in each
 * sampling pass, and words its status for the operator.
 */
#ifndef LATENCY_LOGS_LOG_INPUT_H
#define LATENCY_LOGS_LOG_INPUT_H

#include "latency/store/input.h"

/* @path is "-" for standard input. It need not exist yet. */
struct latency_input *log_input_open(const struct input_context *context, const char *path,
				     struct error *error);

#endif
