#include "latency/logs/log_reader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/lines.h"
#include "base/net_helper.h"
#include "base/thread.h"
#include "latency/logs/line_regex.h"
#include "latency/logs/tail.h"
#include "qos/memory.h"
#include "qos/text.h"

#define READ_BYTES (64 * KIB)
/*
 * What a pipe delivers this soon after we open it is old: it was waiting, or is being replayed.
 */
#define PIPE_BACKLOG_NS (250 * NS_PER_MS)
/*
 * Data in a pipe wakes us at once, so it can have waited only if we were stopped for this long.
 */
#define PIPE_OVERSLEPT_NS NS_PER_S
/*
 * A new file that was last written more than this many seconds ago was moved here with old lines.
 */
#define OLD_FILE_S 2

struct log_reader {
	/* Only the reader's thread uses these. */
	char *path;
	bool reads_to_end;
	bool counts_last_line; /* a file's last line counts even if it lacks its newline */
	struct tail tail;
	struct child drain; /* see protect_fifo_writers() */
	ino_t drained_inode;
	struct lines lines;
	struct line_formats formats;
	struct line_regex_set *patterns; /* NULL without --latency-regex */
	bool in_backlog;  /* the lines at hand were there before us, so their time is unknown */
	bool in_new_file; /* nothing has been read from this file yet */
	bool in_hole;	  /* nothing but NULs has been read since the file's start */
	bool has_invalid_line;
	int64_t opened_ns; /* on the system clock, as is idle_ns */
	int64_t idle_ns;   /* when there was last nothing more to read */
	int64_t delay_ns;  /* how long the lines at hand may have waited */
	char bytes[READ_BYTES];

	int wakeup_fd;
	pthread_mutex_t lock; /* guards all that follows */
	pthread_cond_t changed;
	struct store *store; /* NULL once closed */
	const struct clock *clock;
	/* These count the calls of log_reader_catch_up() that were made, and that were served. */
	uint64_t catch_ups_requested, catch_ups_done;
	struct log_reader_status status;
};

static void store_values(struct log_reader *reader, const struct log_line_values *values)
{
	int64_t now_ns = clock_now_ns(reader->clock);
	double longest_ms = 0;

	/*
	 * A line is written when its request ends, which can be long after the first token. So all
	 * its values get the period of the longest.
	 */
	for_each(value, values->ms, METRIC_COUNT)
		longest_ms = MAX(longest_ms, value->known ? value->value : 0);
	struct sample_period period = {
		.known = !reader->in_backlog,
		.start_ns = now_ns - reader->delay_ns - (int64_t)(longest_ms * NS_PER_MS),
		.end_ns = now_ns,
	};

	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		if (values->ms[metric].known)
			store_add(reader->store, reader->path, metric, period,
				  values->ms[metric].value);
	reader->status.good_lines++;
	reader->status.failure[0] = '\0';
	reader->status.newest = period;
}

/* The first bad line is kept as the example, but an invalid one replaces an unrelated one. */
static void count_bad_line(struct log_reader *reader, enum log_line_kind kind,
			   const struct line_quote *quote, const struct error *error)
{
	struct log_reader_status *status = &reader->status;

	if (!status->bad_lines++ || (kind == LOG_LINE_INVALID && !reader->has_invalid_line)) {
		status->bad_line[0] = '\0';
		line_quote_append(quote, status->bad_line, sizeof(status->bad_line));
		text_append(status->bad_line, sizeof(status->bad_line), ": %s", error->text);
	}
	reader->has_invalid_line |= kind == LOG_LINE_INVALID;
}

static enum log_line_kind parse_line(struct log_reader *reader, char *line, size_t length,
				     struct log_line_values *values, struct error *error)
{
	if (!line) {
		error_set(error, STATUS_FAILED,
			  "it is longer than the limit of %zu KiB; end each line with a newline",
			  LIMIT_LINE_BYTES / KIB);
		return LOG_LINE_INVALID;
	}
	if (memchr(line, '\0', length)) {
		error_set(error, STATUS_FAILED, "it is binary or UTF-16; save the file as UTF-8");
		return LOG_LINE_INVALID;
	}
	if (reader->patterns)
		return line_regex_parse(reader->patterns, line, values, error);
	return line_formats_parse(&reader->formats, line, values, error);
}

static void handle_line(void *context, char *line, size_t length)
{
	struct log_reader *reader = context;
	struct line_quote quote = { .number = reader->lines.number };
	struct log_line_values values;
	struct error error;

	if (line) {
		length = line_formats_strip_colors(line, length);
		memcpy(quote.start, line, MIN(length, sizeof(quote.start) - 1));
	}
	enum log_line_kind kind = parse_line(reader, line, length, &values, &error);

	pthread_mutex_lock(&reader->lock);
	if (kind == LOG_LINE_VALUES && reader->store) {
		store_values(reader, &values);
		log_remarks_note(&reader->status.remarks, &values, &quote);
	} else if (kind == LOG_LINE_UNRELATED || kind == LOG_LINE_INVALID) {
		count_bad_line(reader, kind, &quote, &error);
	} else if (kind == LOG_LINE_SKIPPED && !reader->status.skipped.number) {
		reader->status.skipped = quote;
	}
	pthread_mutex_unlock(&reader->lock);
}

static void feed_bytes(struct log_reader *reader, size_t count)
{
	const struct tail *tail = &reader->tail;
	size_t hole = 0;

	if (tail->kind == TAIL_FILE && reader->in_new_file &&
	    time(NULL) - tail->opened.st_mtime > OLD_FILE_S)
		reader->in_backlog = true;
	reader->in_new_file = false;
	reader->delay_ns = clock_now_ns(&system_clock) - reader->idle_ns;
	if (tail->kind != TAIL_FILE && reader->delay_ns < PIPE_OVERSLEPT_NS)
		reader->delay_ns = 0;
	/* A writer that does not append leaves zeros in place of what was truncated. */
	while (reader->in_hole && hole < count && !reader->bytes[hole])
		hole++;
	reader->in_hole &= hole == count;

	lines_feed(&reader->lines, reader->bytes + hole, count - hole);
}

static void count_last_line(struct log_reader *reader)
{
	bool has_rest = reader->lines.partial_length || reader->lines.skipping;

	lines_finish(&reader->lines);
	/* If the line is completed later, its rest must not be read as another number. */
	reader->lines.skipping = has_rest;
}

static bool backlog_is_over(const struct log_reader *reader, enum tail_event event)
{
	if (event != TAIL_IDLE || reader->tail.kind == TAIL_FILE)
		return true;
	if (reader->tail.kind == TAIL_STREAM && reader->reads_to_end)
		return false;
	return reader->idle_ns - reader->opened_ns >= PIPE_BACKLOG_NS;
}

/* Returns whether there is nothing more to read for now. */
static bool handle_event(struct log_reader *reader, enum tail_event event, size_t count)
{
	if (event == TAIL_DATA) {
		feed_bytes(reader, count);
		return false;
	}
	if (event == TAIL_TRUNCATED)
		lines_discard(&reader->lines);
	else if (event != TAIL_IDLE && event != TAIL_FAILED)
		lines_finish(&reader->lines);
	if (event == TAIL_TRUNCATED || event == TAIL_RESTART) {
		reader->lines.number = 0;
		reader->in_hole = true;
		reader->in_new_file = event == TAIL_RESTART;
		return false;
	}
	reader->idle_ns = clock_now_ns(&system_clock);
	reader->in_new_file &= event == TAIL_FAILED;
	if (reader->in_backlog && backlog_is_over(reader, event)) {
		if (reader->counts_last_line && reader->tail.kind == TAIL_FILE)
			count_last_line(reader);
		reader->in_backlog = false;
	}
	return true;
}

static void publish_status(struct log_reader *reader, enum tail_event event, uint64_t catch_up,
			   const struct error *error)
{
	struct log_reader_status *status = &reader->status;

	pthread_mutex_lock(&reader->lock);
	text_format(status->failure, sizeof(status->failure), "%s",
		    event == TAIL_FAILED ? error->text : "");
	status->has_ended = event == TAIL_END;
	if (!reader->in_backlog) {
		status->is_caught_up = true;
		reader->catch_ups_done = catch_up;
		pthread_cond_broadcast(&reader->changed);
	}
	pthread_mutex_unlock(&reader->lock);
}

/*
 * Sets *@catch_up to the request that reading to the end will satisfy. Returns false once the
 * reader is closed, which it waits for if the log has ended.
 */
static bool begin_read(struct log_reader *reader, uint64_t *catch_up)
{
	thread_wakeup_clear(reader->wakeup_fd);
	pthread_mutex_lock(&reader->lock);
	while (reader->store && reader->status.has_ended)
		thread_wait_until(&reader->changed, &reader->lock, TIME_NEVER);
	bool is_open = reader->store != NULL;

	*catch_up = reader->catch_ups_requested;
	pthread_mutex_unlock(&reader->lock);
	return is_open;
}

/*
 * Starts a helper that keeps a FIFO open after we have gone, so that the service gets no SIGPIPE
 * (helpers/net/drain.c). The helper locks the FIFO, so it needs an open file description of its
 * own. If it cannot start, the FIFO is read all the same.
 */
static void protect_fifo_writers(struct log_reader *reader)
{
	const struct tail *tail = &reader->tail;
	struct error error;

	if (tail->kind != TAIL_FIFO || tail->fd < 0 || !S_ISFIFO(tail->opened.st_mode) ||
	    tail->opened.st_ino == reader->drained_inode)
		return;
	int fd = files_open(AT_FDCWD, "/proc/self/fd/%d", tail->fd);

	reader->drained_inode = tail->opened.st_ino;
	net_helper_stop(&reader->drain, NULL);
	if (fd >= 0)
		net_helper_start(&reader->drain, NET_DRAIN_MODE, fd, &error);
	files_close(&fd);
}

static void free_reader(struct log_reader *reader)
{
	/* The helper is not stopped: the closed socket tells it to begin draining. */
	if (reader->drain.pid)
		close(reader->drain.fd);
	tail_close(&reader->tail);
	lines_discard(&reader->lines);
	line_regex_free(reader->patterns);
	close(reader->wakeup_fd);
	pthread_cond_destroy(&reader->changed);
	pthread_mutex_destroy(&reader->lock);
	free(reader->path);
	free(reader);
}

static void *run_reader(void *argument)
{
	struct log_reader *reader = argument;
	uint64_t catch_up;

	while (begin_read(reader, &catch_up)) {
		struct error error;
		size_t count = 0;
		enum tail_event event =
			tail_read(&reader->tail, reader->bytes, READ_BYTES, &count, &error);

		protect_fifo_writers(reader);
		if (!handle_event(reader, event, count))
			continue;
		publish_status(reader, event, catch_up, &error);
		tail_wait(event == TAIL_FAILED ? NULL : &reader->tail, reader->wakeup_fd);
	}
	pid_t drain_pid = reader->drain.pid;

	free_reader(reader);
	/* After a reload the program runs on, and the helper must not stay behind as a zombie. */
	if (drain_pid)
		waitpid(drain_pid, NULL, 0);
	return NULL;
}

struct log_reader *log_reader_open(const struct source_context *context, const char *path,
				   bool reads_to_end, struct store *store, struct error *error)
{
	const struct text_list *regexes = &context->settings->latency_regex;
	struct line_regex_set *patterns =
		regexes->count ? line_regex_compile(regexes, error) : NULL;

	if (regexes->count && !patterns)
		return NULL;
	struct log_reader *reader = memory_alloc(1, sizeof(*reader));

	reader->path = memory_copy_text(path);
	reader->reads_to_end = reads_to_end;
	reader->counts_last_line = context->flags.is_report;
	reader->tail = (struct tail){ .path = reader->path, .fd = -1 };
	reader->lines = (struct lines){ .handle = handle_line,
					.context = reader,
					.limit = LIMIT_LINE_BYTES,
					.cr_ends_line = true };
	reader->patterns = patterns;
	reader->status.remarks.has_regex = patterns != NULL;
	reader->in_backlog = reader->in_new_file = reader->in_hole = true;
	reader->opened_ns = reader->idle_ns = clock_now_ns(&system_clock);
	reader->wakeup_fd = thread_wakeup_open();
	pthread_mutex_init(&reader->lock, NULL);
	thread_init_condition(&reader->changed);
	reader->store = store;
	reader->clock = context->clock;
	store_declare(store, path);
	pthread_detach(thread_start("log-reader", run_reader, reader));
	return reader;
}

void log_reader_close(struct log_reader *reader)
{
	pthread_mutex_lock(&reader->lock);
	reader->store = NULL;
	thread_wakeup_signal(reader->wakeup_fd);
	pthread_cond_broadcast(&reader->changed);
	pthread_mutex_unlock(&reader->lock);
}

void log_reader_catch_up(struct log_reader *reader, int64_t deadline_ns)
{
	pthread_mutex_lock(&reader->lock);
	reader->catch_ups_requested++;
	thread_wakeup_signal(reader->wakeup_fd);
	while (reader->catch_ups_done != reader->catch_ups_requested && !reader->status.has_ended &&
	       thread_wait_until(&reader->changed, &reader->lock, deadline_ns))
		;
	pthread_mutex_unlock(&reader->lock);
}

struct log_reader_status log_reader_status(struct log_reader *reader)
{
	pthread_mutex_lock(&reader->lock);
	struct log_reader_status status = reader->status;

	pthread_mutex_unlock(&reader->lock);
	return status;
}
