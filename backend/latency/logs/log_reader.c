#include "latency/logs/log_reader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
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
#define QUOTED_BYTES 40
/* What a pipe delivers this soon was waiting for us, or is being replayed. */
#define PIPE_BACKLOG_NS (250 * NS_PER_MS)
/* A pipe wakes us at once, so a longer silence means that we were stopped. */
#define PIPE_OVERSLEPT_NS NS_PER_S
/* A file that turns up with contents older than this was moved here. */
#define OLD_FILE_S 2

struct log_reader {
	/* The thread's own. */
	char *path;
	bool reads_to_end, counts_last_line;
	struct tail tail;
	struct child drain;
	ino_t drained_inode;
	struct lines lines;
	struct line_formats formats;
	struct line_regex_set *patterns;
	bool in_backlog; /* the lines at hand are of unknown time */
	bool in_new_file, in_hole, after_return, has_refused;
	int64_t opened_ns, idle_ns; /* on the system clock */
	int64_t delay_ns;	    /* how long the lines at hand may have waited */
	char bytes[READ_BYTES];

	int bell_fd;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct store *store; /* NULL once closed */
	const struct clock *clock;
	uint64_t asked, answered;
	struct log_reader_status status;
};

static void keep_values(struct log_reader *reader, const struct log_line_values *values)
{
	int64_t now_ns = clock_now_ns(reader->clock);
	double longest_ms = 0;

	/* A line is written when its request ends, which can be long after the first token. */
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

/* The first such line is the example, but a refused one says more than a foreign one. */
static void keep_bad_line(struct log_reader *reader, enum log_line_kind kind, const char *start,
			  const struct error *error)
{
	struct log_reader_status *status = &reader->status;

	if (!status->bad_lines++ || (kind == LOG_LINE_INVALID && !reader->has_refused))
		text_format(status->bad_line, sizeof(status->bad_line), "line %zu '%.*s%s': %s",
			    reader->lines.number, QUOTED_BYTES, start,
			    strlen(start) > QUOTED_BYTES ? "..." : "", error->text);
	reader->has_refused |= kind == LOG_LINE_INVALID;
}

static enum log_line_kind parse(struct log_reader *reader, char *line, size_t length,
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
	char start[QUOTED_BYTES + 2] = "";
	struct log_line_values values;
	struct error error;

	if (line)
		memcpy(start, line, MIN(length, sizeof(start) - 1));
	enum log_line_kind kind = parse(reader, line, length, &values, &error);

	pthread_mutex_lock(&reader->lock);
	if (kind == LOG_LINE_VALUES && reader->store)
		keep_values(reader, &values);
	else if (kind == LOG_LINE_UNRELATED || kind == LOG_LINE_INVALID)
		keep_bad_line(reader, kind, start, &error);
	pthread_mutex_unlock(&reader->lock);
}

/* Old spreadsheets and progress bars end lines with CR alone. */
static void end_lines_at_returns(struct log_reader *reader, size_t count)
{
	char *bytes = reader->bytes, newline = '\n';

	if (reader->after_return && bytes[0] != '\n' && bytes[0] != '\r')
		lines_feed(&reader->lines, &newline, 1);
	for (size_t i = 1; i < count; i++)
		if (bytes[i - 1] == '\r' && bytes[i] != '\n' && bytes[i] != '\r')
			bytes[i - 1] = '\n';
	reader->after_return = bytes[count - 1] == '\r';
}

static void feed(struct log_reader *reader, size_t count)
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
	end_lines_at_returns(reader, count);
	lines_feed(&reader->lines, reader->bytes + hole, count - hole);
}

static void count_last_line(struct log_reader *reader)
{
	bool has_rest = reader->lines.partial_length || reader->lines.skipping;

	lines_finish(&reader->lines);
	/* Should the line be completed later, its rest is not another number. */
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
		feed(reader, count);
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

static void publish(struct log_reader *reader, enum tail_event event, uint64_t question,
		    const struct error *error)
{
	struct log_reader_status *status = &reader->status;

	pthread_mutex_lock(&reader->lock);
	text_format(status->failure, sizeof(status->failure), "%s",
		    event == TAIL_FAILED ? error->text : "");
	status->has_ended = event == TAIL_END;
	if (!reader->in_backlog) {
		status->is_caught_up = true;
		reader->answered = question;
		pthread_cond_broadcast(&reader->changed);
	}
	pthread_mutex_unlock(&reader->lock);
}

/* Returns false once closed. */
static bool take_question(struct log_reader *reader, uint64_t *question)
{
	thread_wakeup_clear(reader->bell_fd);
	pthread_mutex_lock(&reader->lock);
	while (reader->store && reader->status.has_ended)
		thread_wait_until(&reader->changed, &reader->lock, TIME_NEVER);
	bool is_open = reader->store != NULL;

	*question = reader->asked;
	pthread_mutex_unlock(&reader->lock);
	return is_open;
}

/* Without the helper the FIFO is read all the same. It needs a description of its own, to lock. */
static void protect_writers(struct log_reader *reader)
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

static void release(struct log_reader *reader)
{
	if (reader->drain.pid)
		close(reader->drain.fd);
	tail_close(&reader->tail);
	lines_discard(&reader->lines);
	line_regex_free(reader->patterns);
	close(reader->bell_fd);
	pthread_cond_destroy(&reader->changed);
	pthread_mutex_destroy(&reader->lock);
	free(reader->path);
	free(reader);
}

static void *run(void *argument)
{
	struct log_reader *reader = argument;
	uint64_t question;

	while (take_question(reader, &question)) {
		struct error error;
		size_t count = 0;
		enum tail_event event =
			tail_read(&reader->tail, reader->bytes, READ_BYTES, &count, &error);

		protect_writers(reader);
		if (!handle_event(reader, event, count))
			continue;
		publish(reader, event, question, &error);
		tail_wait(event == TAIL_FAILED ? NULL : &reader->tail, reader->bell_fd);
	}
	release(reader);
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
					.limit = LIMIT_LINE_BYTES };
	reader->patterns = patterns;
	reader->in_backlog = reader->in_new_file = reader->in_hole = true;
	reader->opened_ns = reader->idle_ns = clock_now_ns(&system_clock);
	reader->bell_fd = thread_wakeup_open();
	pthread_mutex_init(&reader->lock, NULL);
	thread_init_condition(&reader->changed);
	reader->store = store;
	reader->clock = context->clock;
	store_declare(store, path);
	pthread_detach(thread_start("latency", run, reader));
	return reader;
}

void log_reader_close(struct log_reader *reader)
{
	pthread_mutex_lock(&reader->lock);
	reader->store = NULL;
	thread_wakeup_signal(reader->bell_fd);
	pthread_cond_broadcast(&reader->changed);
	pthread_mutex_unlock(&reader->lock);
}

void log_reader_catch_up(struct log_reader *reader, int64_t deadline_ns)
{
	pthread_mutex_lock(&reader->lock);
	reader->asked++;
	thread_wakeup_signal(reader->bell_fd);
	while (reader->answered != reader->asked && !reader->status.has_ended &&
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
