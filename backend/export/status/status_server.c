/* Sends the snapshots of `serve` to the readers of its status socket: see qos/status_server.h. */
#include "qos/status_server.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "base/group.h"
#include "base/thread.h"
#include "export/status/status_socket.h"
#include "qos/clock.h"
#include "qos/memory.h"

#define TICK_NS NS_PER_S
#define STALL_NS (10 * NS_PER_S)
/* These two bound the processor time that a flood of connections can take. */
#define ACCEPTS_IN_A_ROUND 8
#define ACCEPT_PAUSE_NS (10 * NS_PER_MS)
/* Our own user has places beyond the limit, so that no group can keep root out. */
#define PLACES (STATUS_SERVER_MAX_READERS + STATUS_SERVER_MAX_READERS_OF_USER)

/* A line that several readers may be part way through. Only the server's thread counts these. */
struct shared_line {
	size_t references, size;
	char *text;
};

struct reader {
	int fd; /* -1 for a free place */
	uid_t uid;
	struct shared_line *line; /* the one being sent, or NULL */
	size_t sent;
	uint64_t serial;     /* of the last snapshot that it was given */
	int64_t progress_ns; /* when it last took some bytes */
};

struct status_server {
	pthread_t thread;
	int wake_fd;
	atomic_bool is_stopping;
	_Atomic(const struct snapshot *) posted;
	_Atomic int64_t stale_ns;
	atomic_int failure; /* the errno value for which there is no socket, or 0 */
	int reported_failure;

	/* The rest belongs to the thread. */
	struct status_socket listener;
	const struct snapshot *snapshot;
	struct shared_line *line; /* `snapshot` as JSON; NULL until a reader needs it */
	struct shared_line *empty_line;
	uint64_t serial;
	int64_t tick_ns, accept_ns;
	struct reader readers[PLACES];
};

/* Takes over @text, and puts a newline in place of its NUL. */
static struct shared_line *new_line(char *text)
{
	struct shared_line *line = memory_alloc(1, sizeof(*line));

	*line = (struct shared_line){ .references = 1, .size = strlen(text) + 1, .text = text };
	text[line->size - 1] = '\n';
	return line;
}

static void release_line(struct shared_line **line)
{
	if (*line && !--(*line)->references) {
		free((*line)->text);
		free(*line);
	}
	*line = NULL;
}

static void drop_reader(struct reader *reader)
{
	files_close(&reader->fd);
	release_line(&reader->line);
}

static struct reader *find_place(struct status_server *server, uid_t uid)
{
	struct reader *place = NULL;
	size_t all = 0, of_user = 0;

	for_each(reader, server->readers, PLACES) {
		if (reader->fd < 0)
			place = reader;
		all += reader->fd >= 0;
		of_user += reader->fd >= 0 && reader->uid == uid;
	}
	bool has_room = of_user < STATUS_SERVER_MAX_READERS_OF_USER &&
			(all < STATUS_SERVER_MAX_READERS || uid == geteuid());

	return has_room ? place : NULL;
}

static void accept_readers(struct status_server *server, int64_t now_ns)
{
	server->accept_ns = now_ns + ACCEPT_PAUSE_NS;
	for (int i = 0; i < ACCEPTS_IN_A_ROUND; i++) {
		int fd = accept4(server->listener.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
		struct ucred peer;
		socklen_t size = sizeof(peer);

		if (fd < 0)
			return;
		struct reader *place = getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size)
					       ? NULL
					       : find_place(server, peer.uid);

		/* The shutdown makes a reader's writes fail, so that they cannot pile up. */
		if (place && shutdown(fd, SHUT_RD) == 0)
			*place = (struct reader){ .fd = fd, .uid = peer.uid };
		else
			close(fd);
	}
}

static void begin_line(struct status_server *server, struct reader *reader, bool is_tick,
		       int64_t now_ns)
{
	if (!server->snapshot || now_ns > server->stale_ns)
		return;
	bool has_news = reader->serial != server->serial;

	if (!has_news && !is_tick)
		return;
	if (has_news && !server->line)
		server->line = new_line(snapshot_to_json(server->snapshot, false));
	reader->line = has_news ? server->line : server->empty_line;
	reader->line->references++;
	reader->serial = server->serial;
	reader->sent = 0;
	reader->progress_ns = now_ns;
}

static void send_some(struct reader *reader, int64_t now_ns)
{
	ssize_t size = send(reader->fd, reader->line->text + reader->sent,
			    reader->line->size - reader->sent, MSG_DONTWAIT | MSG_NOSIGNAL);

	if (size < 0) {
		if (errno != EAGAIN || now_ns - reader->progress_ns > STALL_NS)
			drop_reader(reader);
		return;
	}
	reader->progress_ns = now_ns;
	reader->sent += (size_t)size;
	if (reader->sent == reader->line->size)
		release_line(&reader->line);
}

static void receive_posted_snapshot(struct status_server *server)
{
	thread_wakeup_clear(server->wake_fd);
	const struct snapshot *posted = atomic_exchange(&server->posted, NULL);

	if (!posted)
		return;
	snapshot_release(server->snapshot);
	release_line(&server->line);
	server->snapshot = posted;
	server->serial++;
}

static void run_round(struct status_server *server)
{
	struct pollfd fds[PLACES + 2];
	int64_t now_ns = clock_now_ns(&system_clock);
	bool may_accept = now_ns >= server->accept_ns;

	for (size_t i = 0; i < PLACES; i++)
		fds[i] = (struct pollfd){ server->readers[i].fd,
					  server->readers[i].line ? POLLOUT : 0, 0 };
	fds[PLACES] = (struct pollfd){ may_accept ? server->listener.fd : -1, POLLIN, 0 };
	fds[PLACES + 1] = (struct pollfd){ server->wake_fd, POLLIN, 0 };
	poll(fds, ARRAY_SIZE(fds),
	     clock_timeout_ms(&system_clock, may_accept ? server->tick_ns : server->accept_ns));
	now_ns = clock_now_ns(&system_clock);
	bool is_tick = now_ns >= server->tick_ns;

	receive_posted_snapshot(server);
	for (size_t i = 0; i < PLACES; i++)
		if (fds[i].revents & (POLLHUP | POLLERR))
			drop_reader(&server->readers[i]);
	if (fds[PLACES].revents)
		accept_readers(server, now_ns);
	for_each(reader, server->readers, PLACES) {
		if (reader->line)
			send_some(reader, now_ns);
		if (reader->fd >= 0 && !reader->line)
			begin_line(server, reader, is_tick, now_ns);
	}
	if (is_tick) {
		server->tick_ns = now_ns + TICK_NS;
		server->failure = status_socket_ensure(&server->listener);
	}
}

static void *run_server(void *argument)
{
	struct status_server *server = argument;

	while (!server->is_stopping)
		run_round(server);
	return NULL;
}

struct status_server *status_server_open(const char *path, const char *group, struct error *error)
{
	gid_t gid = 0;

	if (group && !group_find(group, &gid, error)) {
		error_prefix(error, "--status-group");
		return NULL;
	}
	struct status_server *server = memory_alloc(1, sizeof(*server));

	server->listener = (struct status_socket){ .address = status_socket_address(path),
						   .group = { group != NULL, gid },
						   .fd = -1 };
	server->failure = status_socket_ensure(&server->listener);
	server->wake_fd = thread_wakeup_open();
	server->empty_line = new_line(memory_copy_text(""));
	for_each(reader, server->readers, PLACES)
		reader->fd = -1;
	server->thread = thread_start("status-server", run_server, server);
	return server;
}

void status_server_close(struct status_server *server)
{
	if (!server)
		return;
	server->is_stopping = true;
	thread_wakeup_signal(server->wake_fd);
	pthread_join(server->thread, NULL);
	status_socket_close(&server->listener);
	for_each(reader, server->readers, PLACES)
		drop_reader(reader);
	release_line(&server->line);
	release_line(&server->empty_line);
	snapshot_release(server->snapshot);
	snapshot_release(server->posted);
	close(server->wake_fd);
	free(server);
}

void status_server_publish(struct status_server *server, const struct snapshot *snapshot,
			   int64_t stale_ns)
{
	server->stale_ns = stale_ns;
	snapshot_release(atomic_exchange(&server->posted, snapshot_retain(snapshot)));
	thread_wakeup_signal(server->wake_fd);
}

bool status_server_check(struct status_server *server, struct error *error)
{
	int failure = server->failure;
	bool is_new = failure && failure != server->reported_failure;

	server->reported_failure = failure;
	return !is_new ||
	       error_set(error, STATUS_FAILED,
			 "cannot listen at %s: %s; its folder must be root's and writable, or "
			 "--status-group has no effect",
			 server->listener.address.sun_path, strerror(failure));
}
