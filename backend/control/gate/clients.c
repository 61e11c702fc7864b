#include "control/gate/clients.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/lines.h"
#include "base/priority.h"
#include "control/gate/peer_check.h"
#include "control/gate/replies.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"

/* One turn of the loop takes no more than this, however much is waiting. */
#define ACCEPTS_PER_TURN 32
#define READS_PER_TURN 16
#define READ_BYTES 4096
#define WARNING_GAP_NS (60 * NS_PER_S)
/* The holders and the sources need descriptors more than the gate does. */
#define OTHER_DESCRIPTORS 1024

enum client_warning {
	WARN_OFFLINE,
	WARN_CONNECTIONS,
	WARN_REQUESTS,
	WARN_LONG_LINE,
	WARN_MALFORMED,
	WARN_NOT_READING,
	WARN_COUNT
};

enum client_phase {
	PHASE_CHECKING, /* it is not read until its peer's role is known */
	PHASE_OPEN,
	PHASE_ENDING,	 /* it has sent its last line, but may await replies */
	PHASE_SHUT_DOWN, /* its next event closes it */
};

struct gate_client {
	struct gate_clients *clients;
	LIST_ENTRY(gate_client) link;
	int fd;
	pid_t pid; /* 0 if it is outside our pid namespace */
	enum client_phase phase;
	uint32_t events; /* what epoll watches it for */
	struct lines lines;
	struct request_owner owner;
	struct replies replies;
};

struct gate_clients {
	const struct gate_parts *parts;
	struct requests *requests;
	struct client_counts *counts;
	struct peer_check *peers;
	/* A separate epoll set keeps a thousand idle connections out of the loop's own poll(). */
	int epoll_fd;
	size_t max_connections;
	id_t raised_thread; /* the control thread, once raise_priority() has run */
	int usual_niceness;
	LIST_HEAD(, gate_client) all;
	int64_t quiet_until_ns[WARN_COUNT];
};

/* Logs each kind of warning once a minute at most, so that a client cannot fill the log. */
static void log_warning(struct gate_clients *clients, enum client_warning kind, pid_t pid,
			const char *text)
{
	int64_t now_ns = loop_now_ns(clients->parts->loop);

	if (now_ns < clients->quiet_until_ns[kind])
		return;
	clients->quiet_until_ns[kind] = now_ns + WARNING_GAP_NS;
	events_add(clients->parts->context->events, EVENT_WARNING, "gate", pid,
		   "gate, process %d: %s", pid, text);
}

/* Tells a client why it is refused, and counts and logs that. The caller closes the connection. */
static void reject(struct gate_clients *clients, int fd, pid_t pid, enum client_warning kind,
		   const char *reason)
{
	clients->counts->refused++;
	log_warning(clients, kind, pid, reason);
	replies_send_rejection(fd, reason);
}

/* Ends a connection where freeing it would not be safe. Its next event frees it. */
static void shut_down_client(struct gate_client *client)
{
	client->phase = PHASE_SHUT_DOWN;
	shutdown(client->fd, SHUT_RDWR);
}

static void free_client(struct gate_client *client)
{
	struct gate_clients *clients = client->clients;

	replies_release(&client->replies);
	if (client->phase != PHASE_CHECKING) {
		requests_remove_owner(clients->requests, &client->owner);
		/* A forked child may still share the socket, so close() would not unwatch it. */
		epoll_ctl(clients->epoll_fd, EPOLL_CTL_DEL, client->fd, NULL);
	}
	close(client->fd);
	lines_discard(&client->lines);
	LIST_REMOVE(client, link);
	clients->counts->connected--;
	free(client);
}

/* Polls for what the client now needs, and shuts down one that is finished or does not read. */
static void update_watch(struct replies *replies)
{
	struct gate_client *client = CONTAINER_OF(replies, struct gate_client, replies);
	struct epoll_event event = { .data.ptr = client };

	if (client->phase == PHASE_SHUT_DOWN)
		return;
	if (replies->has_overflowed) {
		client->clients->counts->refused++;
		log_warning(client->clients, WARN_NOT_READING, client->pid,
			    "too many answers are outstanding; read one for each 'begin ID wait'");
	}
	event.events = (client->phase == PHASE_OPEN ? EPOLLIN : 0U) |
		       (replies->unsent_bytes ? EPOLLOUT : 0U);
	if (replies->has_overflowed || (!event.events && !replies->pending_count))
		shut_down_client(client);
	else if (event.events != client->events)
		epoll_ctl(client->clients->epoll_fd, EPOLL_CTL_MOD, client->fd, &event);
	client->events = event.events;
}

static void handle_step(struct gate_client *client, const struct gate_line *line)
{
	static const char full[] =
		"the limit of 65536 requests in flight is reached; send 'end' for each 'begin'";
	struct gate_clients *clients = client->clients;
	enum step_outcome outcome = requests_step(clients->requests, &client->owner, line,
						  loop_now_ns(clients->parts->loop));

	if (outcome != STEP_ACCEPTED)
		clients->counts->ignored_lines++;
	if (outcome == STEP_OVER_LIMIT)
		log_warning(clients, WARN_REQUESTS, client->pid, full);
	if (line->waits && outcome == STEP_OVER_LIMIT)
		replies_refuse(&client->replies, full);
	else if (line->waits)
		replies_await(&client->replies, client->owner.client);
}

static void handle_malformed_line(struct gate_client *client, const char *bytes)
{
	char text[160];

	client->clients->counts->malformed_lines++;
	log_warning(
		client->clients, WARN_MALFORMED, client->pid,
		text_format(text, sizeof(text),
			    "'%.40s' is not understood; send begin, first, token or end, and an ID",
			    bytes));
}

static void handle_line(void *context, char *bytes, size_t length)
{
	struct gate_client *client = context;
	struct gate_line line;

	if (client->phase != PHASE_OPEN)
		return;
	if (!bytes) {
		reject(client->clients, client->fd, client->pid, WARN_LONG_LINE,
		       "a line is longer than the limit of 256 bytes; use a shorter ID");
		shut_down_client(client);
		return;
	}
	enum gate_line_kind kind = gate_line_parse(bytes, length, &line);

	if (kind == GATE_LINE_STEP)
		handle_step(client, &line);
	else if (kind == GATE_LINE_MALFORMED)
		handle_malformed_line(client, bytes);
}

/* A last line without its newline may be half of one, and is left out. */
static void receive_lines(struct gate_client *client)
{
	char bytes[READ_BYTES];
	ssize_t got = recv(client->fd, bytes, sizeof(bytes), MSG_DONTWAIT);

	if (got > 0)
		lines_feed(&client->lines, bytes, (size_t)got);
	else if (!got || errno != EAGAIN)
		client->phase = PHASE_ENDING;
}

static void handle_client_events(struct gate_client *client, uint32_t events)
{
	if (client->phase == PHASE_OPEN)
		receive_lines(client);
	if (events & EPOLLOUT)
		replies_flush(&client->replies);
	update_watch(&client->replies);
	if (client->phase == PHASE_SHUT_DOWN ||
	    (client->phase == PHASE_ENDING && (events & EPOLLHUP)))
		free_client(client);
}

static void handle_ready_clients(void *context)
{
	struct gate_clients *clients = context;
	struct epoll_event ready[READS_PER_TURN];
	int count = epoll_wait(clients->epoll_fd, ready, READS_PER_TURN, 0);

	for (int i = 0; i < count; i++)
		handle_client_events(ready[i].data.ptr, ready[i].events);
}

/* Raises the control thread's priority. Without the privilege, it is only slower on a busy node. */
static void raise_priority(struct gate_clients *clients)
{
	if (clients->raised_thread)
		return;
	clients->raised_thread = (id_t)syscall(SYS_gettid);
	clients->usual_niceness = getpriority(PRIO_PROCESS, clients->raised_thread);
	priority_raise_thread();
}

/* Starts to read a client whose peer is known not to be offline. */
static void admit_client(struct gate_client *client)
{
	struct gate_clients *clients = client->clients;
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = client };

	if (epoll_ctl(clients->epoll_fd, EPOLL_CTL_ADD, client->fd, &event)) {
		free_client(client);
		return;
	}
	raise_priority(clients);
	client->phase = PHASE_OPEN;
	client->events = event.events;
	requests_add_owner(clients->requests, &client->owner, client->pid);
}

static void refuse_offline(struct gate_client *client, const char *rule)
{
	char reason[LIMIT_GATE_LINE_BYTES];

	text_format(reason, sizeof(reason),
		    "offline processes (%s) may not connect; mark it --online if it is the service",
		    rule);
	reject(client->clients, client->fd, client->pid, WARN_OFFLINE, reason);
	free_client(client);
}

/* Applies the result of a role check to every connection of that process. */
static void handle_peer_result(void *context, pid_t pid, enum peer_result result, const char *rule)
{
	struct gate_clients *clients = context;

	for (struct gate_client *client = LIST_FIRST(&clients->all), *next; client; client = next) {
		next = LIST_NEXT(client, link);
		if (client->pid != pid)
			continue;
		if (result == PEER_OFFLINE)
			refuse_offline(client, rule);
		else if (client->phase == PHASE_CHECKING && result == PEER_GONE)
			free_client(client);
		else if (client->phase == PHASE_CHECKING)
			admit_client(client);
	}
}

/* A peer outside our pid namespace has no pid to look up, so it is admitted at once. */
static void add_client(struct gate_clients *clients, int fd, pid_t pid)
{
	struct gate_client *client = memory_alloc(1, sizeof(*client));

	*client = (struct gate_client){ .clients = clients, .fd = fd, .pid = pid };
	client->lines = (struct lines){ .handle = handle_line,
					.context = client,
					.limit = LIMIT_GATE_LINE_BYTES };
	replies_init(&client->replies, fd, update_watch);
	LIST_INSERT_HEAD(&clients->all, client, link);
	clients->counts->connected++;
	if (pid && !peer_check_is_admitted(clients->peers, pid))
		peer_check_request(clients->peers, pid);
	else
		admit_client(client);
}

static void handle_connection(struct gate_clients *clients, int fd)
{
	struct ucred peer = { 0 };
	socklen_t size = sizeof(peer);
	char reason[LIMIT_GATE_LINE_BYTES];

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	    clients->counts->connected < clients->max_connections) {
		add_client(clients, fd, peer.pid);
		return;
	}
	text_format(reason, sizeof(reason),
		    "the limit of %zu connections is reached; share one among many requests",
		    clients->max_connections);
	reject(clients, fd, peer.pid, WARN_CONNECTIONS, reason);
	close(fd);
}

bool clients_accept(struct gate_clients *clients, int listener_fd)
{
	for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
		int fd = accept4(listener_fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

		if (fd < 0)
			return errno == EAGAIN || errno == ECONNABORTED;
		handle_connection(clients, fd);
	}
	return true;
}

void clients_recheck_roles(struct gate_clients *clients)
{
	peer_check_refresh(clients->peers);
}

/* Raises the limit on open files if it can, and returns how many connections that allows. */
static size_t raise_descriptor_limit(void)
{
	const rlim_t wanted = LIMIT_GATE_CONNECTIONS + OTHER_DESCRIPTORS;
	struct rlimit limit = { 0 };

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < wanted) {
		struct rlimit raised = { MIN(wanted, limit.rlim_max), limit.rlim_max };

		if (setrlimit(RLIMIT_NOFILE, &raised) == 0)
			limit = raised;
	}
	return MIN(LIMIT_GATE_CONNECTIONS, limit.rlim_cur / 2);
}

struct gate_clients *clients_new(const struct gate_parts *parts, struct requests *requests,
				 struct client_counts *counts)
{
	size_t max_connections = raise_descriptor_limit();
	int epoll_fd = epoll_create1(EPOLL_CLOEXEC);

	if (epoll_fd < 0)
		return NULL;
	struct gate_clients *clients = memory_alloc(1, sizeof(*clients));

	*clients = (struct gate_clients){ parts, requests, counts, .epoll_fd = epoll_fd,
					  .max_connections = max_connections };
	clients->peers =
		peer_check_new(parts->control, parts->services, handle_peer_result, clients);
	loop_watch(parts->loop, epoll_fd, POLLIN, handle_ready_clients, clients);
	return clients;
}

void clients_free(struct gate_clients *clients)
{
	for (struct gate_client *client = LIST_FIRST(&clients->all), *next; client; client = next) {
		next = LIST_NEXT(client, link);
		free_client(client);
	}
	peer_check_free(clients->peers);
	/* At the exit, that thread has already ended. */
	if (clients->raised_thread == (id_t)syscall(SYS_gettid))
		setpriority(PRIO_PROCESS, clients->raised_thread, clients->usual_niceness);
	loop_unwatch(clients->parts->loop, clients->epoll_fd);
	close(clients->epoll_fd);
	free(clients);
}
