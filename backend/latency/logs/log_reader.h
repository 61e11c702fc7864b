/*
 * Reads one latency log into the store, on a thread of its own, because a file system can hang and
 * a regex can be slow. The thread gets bytes from tail.h and parses each line with line_formats.h
 * or line_regex.h. The functions below are for the sampler's thread.
 */
#ifndef LATENCY_LOGS_LOG_READER_H
#define LATENCY_LOGS_LOG_READER_H

#include "latency/logs/log_remarks.h"
#include "latency/store/store.h"
#include "snapshot/source.h"

struct log_reader_status {
	int64_t good_lines, bad_lines;
	struct line_quote skipped; /* the first line that no --latency-regex asked for */
	struct log_remarks remarks;
	char bad_line[400];	     /* an example: its number, its start and its fault */
	char failure[256];	     /* why it cannot be read now; empty if it can */
	struct sample_period newest; /* of the last good line */
	bool is_caught_up;	     /* all that was there at the start has been read */
	bool has_ended;		     /* it is a pipe, and that was closed */
};

/*
 * Starts the thread. It fails only for a bad --latency-regex. With @reads_to_end, a pipe counts as
 * caught up only once it has ended.
 */
struct log_reader *log_reader_open(const struct source_context *context, const char *path,
				   bool reads_to_end, struct store *store, struct error *error);

/*
 * Tells the thread to end and free the reader, without waiting for it. Once this returns, the
 * thread no longer uses the store or the clock.
 */
void log_reader_close(struct log_reader *reader);

/* Waits until all that is there now is in the store, or until @deadline_ns on the system clock. */
void log_reader_catch_up(struct log_reader *reader, int64_t deadline_ns);

/* Returns a copy of the status, without waiting for a read. */
struct log_reader_status log_reader_status(struct log_reader *reader);

#endif
