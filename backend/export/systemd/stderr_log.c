/*
 * The log of `serve`. Lines are queued in a pipe of our own, and a thread copies them from there to
 * stderr. The pipe can be made non-blocking, which stderr cannot, because other programs share it.
 *
 * qos/systemd.h declares the functions, and tui/commands/serve.c calls them on the main thread.
 * Only the copying runs on the "stderr-log" thread.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/thread.h"
#include "base/timestamp.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/systemd.h"
#include "qos/text.h"

struct stderr_log {
	int out_fd, queue[2];
	bool is_simulated;
	size_t lost; /* lines that were dropped and not yet reported */
	pthread_t thread;
};

static void write_all(int fd, const char *bytes, size_t count)
{
	while (count) {
		ssize_t written = write(fd, bytes, count);

		if (written < 0 && errno != EAGAIN && errno != EINTR)
			return;
		if (written < 0) {
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
			continue;
		}
		bytes += written;
		count -= (size_t)written;
	}
}

static void *copy_queue_to_output(void *argument)
{
	const struct stderr_log *log = argument;
	char bytes[PIPE_BUF];

	for (ssize_t count; (count = read(log->queue[0], bytes, sizeof(bytes))) > 0;)
		write_all(log->out_fd, bytes, (size_t)count);
	return NULL;
}

struct stderr_log *stderr_log_open(int fd, bool is_simulated, struct error *error)
{
	struct stderr_log *log = memory_alloc(1, sizeof(*log));

	*log = (struct stderr_log){ .out_fd = fd, .is_simulated = is_simulated };
	if (pipe2(log->queue, O_CLOEXEC)) {
		error_set(error, STATUS_FAILED, "cannot open a pipe: %s", strerror(errno));
		free(log);
		return NULL;
	}
	fcntl(log->queue[1], F_SETFL, O_NONBLOCK);
	log->thread = thread_start("stderr-log", copy_queue_to_output, log);
	return log;
}

void stderr_log_close(struct stderr_log *log)
{
	struct timespec deadline;

	close(log->queue[1]);
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec++;
	/* A thread that is stuck in a write still uses the log, so that is not freed. */
	if (pthread_timedjoin_np(log->thread, NULL, &deadline)) {
		pthread_detach(log->thread);
		return;
	}
	close(log->queue[0]);
	free(log);
}

/* A line of up to PIPE_BUF bytes enters the pipe whole or not at all. */
static bool queue_line(const struct stderr_log *log, const struct event *event)
{
	char line[PIPE_BUF];

	text_format(line, sizeof(line), "%s %s%s %s: %s", timestamp_format(event->time_ms).text,
		    log->is_simulated ? "SIMULATED " : "",
		    enum_word(&event_level_names, event->level), event->kind, event->text);
	size_t length = strlen(line);

	line[length++] = '\n';
	return write(log->queue[1], line, length) > 0;
}

void stderr_log_event(struct stderr_log *log, const struct event *event)
{
	char text[96];
	struct event loss = { event->time_ms, EVENT_WARNING, "log-lost", .text = text };

	text_format(text, sizeof(text), "%zu line%s dropped, because the log was not being read",
		    log->lost, text_plural(log->lost));
	if (log->lost && queue_line(log, &loss))
		log->lost = 0;
	if (log->lost || !queue_line(log, event))
		log->lost++;
}

void stderr_log_printf(struct stderr_log *log, enum event_level level, const char *kind,
		       const char *format, ...)
{
	va_list arguments;
	char text[1024];

	va_start(arguments, format);
	text_vformat(text, sizeof(text), format, arguments);
	va_end(arguments);
	stderr_log_event(
		log, &(struct event){ clock_wall_ms(&system_clock), level, kind, .text = text });
}
