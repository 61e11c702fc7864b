#include "export/status/status_reader.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "base/lines.h"
#include "base/thread.h"
#include "export/status/status_socket.h"
#include "qos/memory.h"

/* A `serve` that is well sends something each second. */
#define SILENCE_MS 5000
#define RETRY_MS 1000

#define NO_SERVE "no serve runs that shares its status; start `gputop-qos serve`"
#define DENIED "you may not ask serve; use sudo, or join its --status-group"
#define CRASHED "serve has crashed or was killed; see its log, and start it again"
#define SILENT "serve does not answer, so it is stopped or stuck; continue or restart it"
#define HUNG_UP "serve hung up, as it does when it ends or has too many readers; try again"
#define GARBLED "serve's answer is not understood; use the same version of gputop-qos"

struct status_reader {
	struct sockaddr_un address;
	struct events *events;
	pthread_t thread;
	int stop_fd;
	bool is_garbled; /* only the thread uses this */

	pthread_mutex_t lock; /* guards `reading` */
	pthread_cond_t changed;
	struct status_reading reading;
};

static void set_reading(struct status_reader *reader, struct status_reading reading)
{
	pthread_mutex_lock(&reader->lock);
	struct status_reading old = reader->reading;

	reader->reading = reading;
	pthread_cond_broadcast(&reader->changed);
	pthread_mutex_unlock(&reader->lock);
	snapshot_release(old.snapshot);
	if (reader->events &&
	    (old.state != reading.state || (reading.snapshot && reading.snapshot->event_count)))
		events_wake(reader->events);
}

static void handle_line(void *context, char *line, size_t length)
{
	struct status_reader *reader = context;
	struct error ignored;

	if (line && !length)
		return;
	const struct snapshot *snapshot = line ? snapshot_from_json(line, length, &ignored) : NULL;

	reader->is_garbled |= !snapshot;
	if (!snapshot)
		return;
	for_each(event, snapshot->events, reader->events ? snapshot->event_count : 0)
		events_add(reader->events, event->level, event->kind, (pid_t)event->pid.value, "%s",
			   event->text ?: "");
	set_reading(reader, (struct status_reading){ STATUS_READER_OK, snapshot, NULL });
}

/* Returns why the stream has ended. */
static const char *read_stream(struct status_reader *reader, int fd)
{
	struct lines lines = { .handle = handle_line,
			       .context = reader,
			       .limit = LIMIT_RECORDING_LINE_BYTES };
	char bytes[64 * KIB];
	const char *reason = NULL;

	reader->is_garbled = false;
	while (!reason) {
		struct pollfd fds[] = { { fd, POLLIN, 0 }, { reader->stop_fd, POLLIN, 0 } };
		int ready = poll(fds, ARRAY_SIZE(fds), SILENCE_MS);

		if (ready < 0)
			continue;
		ssize_t size =
			fds[0].revents && !fds[1].revents ? read(fd, bytes, sizeof(bytes)) : 0;

		if (size > 0)
			lines_feed(&lines, bytes, (size_t)size);
		else
			reason = ready ? HUNG_UP : SILENT;
		if (reader->is_garbled)
			reason = GARBLED;
	}
	lines_discard(&lines);
	return reason;
}

/* Only root, or in a test our own user, is believed to be `serve`. */
static bool is_trusted(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       (peer.uid == 0 || peer.uid == geteuid());
}

/* Returns only when there is no connection, with the reason. */
static struct status_reading follow_serve(struct status_reader *reader)
{
	struct status_reading end = { STATUS_READER_BROKEN, NULL, SILENT };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd >= 0 && !connect(fd, (struct sockaddr *)&reader->address, sizeof(reader->address)))
		end.reason = is_trusted(fd) ? read_stream(reader, fd) : GARBLED;
	else if (errno == EACCES || errno == EPERM)
		end = (struct status_reading){ STATUS_READER_DENIED, NULL, DENIED };
	else if (errno == ECONNREFUSED)
		end.reason = CRASHED;
	else if (errno != EAGAIN)
		end = (struct status_reading){ STATUS_READER_NO_SERVE, NULL, NO_SERVE };
	files_close(&fd);
	return end;
}

static void *run_reader(void *argument)
{
	struct status_reader *reader = argument;

	do
		set_reading(reader, follow_serve(reader));
	while (poll(&(struct pollfd){ reader->stop_fd, POLLIN, 0 }, 1, RETRY_MS) <= 0);
	return NULL;
}

struct status_reader *status_reader_open(const char *path, struct events *events)
{
	struct status_reader *reader = memory_alloc(1, sizeof(*reader));

	reader->address = status_socket_address(path);
	reader->events = events;
	reader->stop_fd = thread_wakeup_open();
	reader->reading.reason = "serve has not answered yet; wait a moment";
	pthread_mutex_init(&reader->lock, NULL);
	thread_init_condition(&reader->changed);
	reader->thread = thread_start("status-reader", run_reader, reader);
	return reader;
}

void status_reader_close(struct status_reader *reader)
{
	thread_wakeup_signal(reader->stop_fd);
	pthread_join(reader->thread, NULL);
	close(reader->stop_fd);
	snapshot_release(reader->reading.snapshot);
	pthread_cond_destroy(&reader->changed);
	pthread_mutex_destroy(&reader->lock);
	free(reader);
}

struct status_reading status_reader_get(struct status_reader *reader, int64_t timeout_ns)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + timeout_ns;

	pthread_mutex_lock(&reader->lock);
	while (reader->reading.state == STATUS_READER_CONNECTING &&
	       thread_wait_until(&reader->changed, &reader->lock, deadline_ns))
		;
	struct status_reading reading = reader->reading;

	snapshot_retain(reading.snapshot);
	pthread_mutex_unlock(&reader->lock);
	return reading;
}
