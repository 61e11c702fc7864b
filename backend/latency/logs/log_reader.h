/* One source of lines, read into the store by a thread of its own. */
#ifndef LATENCY_LOGS_LOG_READER_H
#define LATENCY_LOGS_LOG_READER_H

#include "latency/store/store.h"
#include "snapshot/source.h"

struct log_reader_status {
	int64_t good_lines, bad_lines;
	char bad_line[400]; /* which one, and why */
	char failure[256];  /* why it cannot be read now; empty if it can */
	struct sample_period newest;
	bool is_caught_up; /* with what was there at the start */
	bool has_ended;
};

/* Fails only for a bad --latency-regex. With @reads_to_end, a pipe is caught up with at its end. */
struct log_reader *log_reader_open(const struct source_context *context, const char *path,
				   bool reads_to_end, struct store *store, struct error *error);

/* Never waits for a read, and leaves the store and the clock alone from then on. */
void log_reader_close(struct log_reader *reader);

/* Waits until all that is there now is in the store, or until @deadline_ns on the system clock. */
void log_reader_catch_up(struct log_reader *reader, int64_t deadline_ns);

struct log_reader_status log_reader_status(struct log_reader *reader);

#endif
