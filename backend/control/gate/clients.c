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
#include "control/gate/peer_check.h"
#include "control/gate/replies.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"

/* One turn of the loop takes no more than this, however much is waiting. */
#define ACCEPTS_PER_TURN 32
#define READS_PER_TURN 16
#define READ_BYTES 4096
#define WARN_GAP_NS (60 * NS_PER_S)
/* The holders and the sources need descriptors more than the gate does. */
#define OTHER_DESCRIPTORS 1024

/* As the holders': a begin must not wait behind an offline job's data loaders. */
#define NICENESS (-10)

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
	PHASE_UNJUDGED, /* not read until its peer is known */
	PHASE_OPEN,
	PHASE_ENDING, /* it has no more to say, but awaits answers */
	PHASE_OVER,   /* shut down, so that its next event closes it */
};

struct client {
	struct gate_clients *clients;
	LIST_ENTRY(client) link;
	int fd;
	pid_t pid; /* 0 if it is outside our pid namespace */
	enum client_phase phase;
	uint32_t events;
	struct lines lines;
	struct request_owner owner;
	struct replies replies;
};

struct gate_clients {
	const struct gate_parts *parts;
	struct requests *requests;
	struct client_counts *counts;
	struct peer_check *peers;
	/* A set of their own keeps a thousand idle connections out of each poll() of the loop. */
	int epoll_fd;
	size_t most;
	id_t hurried_thread; /* the loop's, from the first client on */
	int usual_niceness;
	LIST_HEAD(, client) all;
	int64_t quiet_until_ns[WARN_COUNT];
};

/* A client must not be able to fill the log. */
static void complain(struct gate_clients *clients, enum client_warning kind, pid_t pid,
		     const char *text)
{
	int64_t now_ns = loop_now_ns(clients->parts->loop);

	if (now_ns < clients->quiet_until_ns[kind])
		return;
	clients->quiet_until_ns[kind] = now_ns + WARN_GAP_NS;
	events_add(clients->parts->context->events, EVENT_WARNING, "gate", pid,
		   "gate, process %d: %s", pid, text);
}

static void turn_away(struct gate_clients *clients, int fd, pid_t pid, enum client_warning kind,
		      const char *reason)
{
	clients->counts->refused++;
	complain(clients, kind, pid, reason);
	replies_send_rejection(fd, reason);
}

static void shut(struct client *client)
{
	client->phase = PHASE_OVER;
	shutdown(client->fd, SHUT_RDWR);
}

static void drop(struct client *client)
{
	struct gate_clients *clients = client->clients;

	replies_release(&client->replies);
	if (client->phase != PHASE_UNJUDGED) {
		requests_remove_owner(clients->requests, &client->owner);
		/* A child between fork and exec shares the socket, so closing would not do this. */
		epoll_ctl(clients->epoll_fd, EPOLL_CTL_DEL, client->fd, NULL);
	}
	close(client->fd);
	lines_discard(&client->lines);
	LIST_REMOVE(client, link);
	clients->counts->connected--;
	free(client);
}

static void update_watch(struct replies *replies)
{
	struct client *client = CONTAINER_OF(replies, struct client, replies);
	struct epoll_event event = { .data.ptr = client };

	if (client->phase == PHASE_OVER)
		return;
	if (replies->has_overflowed) {
		client->clients->counts->refused++;
		complain(client->clients, WARN_NOT_READING, client->pid,
			 "too many answers are outstanding; read one for each 'begin ID wait'");
	}
	event.events = (client->phase == PHASE_OPEN ? EPOLLIN : 0U) |
		       (replies->unsent_bytes ? EPOLLOUT : 0U);
	if (replies->has_overflowed || (!event.events && !replies->pending_count))
		shut(client);
	else if (event.events != client->events)
		epoll_ctl(client->clients->epoll_fd, EPOLL_CTL_MOD, client->fd, &event);
	client->events = event.events;
}

static void take_step(struct client *client, const struct gate_line *line)
{
	static const char full[] =
		"the limit of 65536 requests in flight is reached; send 'end' for each 'begin'";
	struct gate_clients *clients = client->clients;
	enum step_outcome outcome = requests_step(clients->requests, &client->owner, line,
						  loop_now_ns(clients->parts->loop));

	if (outcome != STEP_ACCEPTED)
		clients->counts->ignored_lines++;
	if (outcome == STEP_OVER_LIMIT)
		complain(clients, WARN_REQUESTS, client->pid, full);
	if (line->waits && outcome == STEP_OVER_LIMIT)
		replies_refuse(&client->replies, full);
	else if (line->waits)
		replies_await(&client->replies, clients->parts->governor);
}

static void take_rubbish(struct client *client, const char *bytes)
{
	char text[160];

	client->clients->counts->malformed_lines++;
	complain(
		client->clients, WARN_MALFORMED, client->pid,
		text_format(text, sizeof(text),
			    "'%.40s' is not understood; send begin, first, token or end, and an ID",
			    bytes));
}

static void take_line(void *context, char *bytes, size_t length)
{
	struct client *client = context;
	struct gate_line line;

	if (client->phase != PHASE_OPEN)
		return;
	if (!bytes) {
		turn_away(client->clients, client->fd, client->pid, WARN_LONG_LINE,
			  "a line is longer than the limit of 256 bytes; use a shorter ID");
		shut(client);
		return;
	}
	enum gate_line_kind kind = gate_line_parse(bytes, length, &line);

	if (kind == GATE_LINE_STEP)
		take_step(client, &line);
	else if (kind == GATE_LINE_MALFORMED)
		take_rubbish(client, bytes);
}

/* A last line without its newline may be half of one, and is left out. */
static void receive(struct client *client)
{
	char bytes[READ_BYTES];
	ssize_t got = recv(client->fd, bytes, sizeof(bytes), MSG_DONTWAIT);

	if (got > 0)
		lines_feed(&client->lines, bytes, (size_t)got);
	else if (!got || errno != EAGAIN)
		client->phase = PHASE_ENDING;
}

static void serve(struct client *client, uint32_t events)
{
	if (client->phase == PHASE_OPEN)
		receive(client);
	if (events & EPOLLOUT)
		replies_flush(&client->replies);
	update_watch(&client->replies);
	if (client->phase == PHASE_OVER || (client->phase == PHASE_ENDING && (events & EPOLLHUP)))
		drop(client);
}

static void serve_ready(void *context)
{
	struct gate_clients *clients = context;
	struct epoll_event ready[READS_PER_TURN];
	int count = epoll_wait(clients->epoll_fd, ready, READS_PER_TURN, 0);

	for (int i = 0; i < count; i++)
		serve(ready[i].data.ptr, ready[i].events);
}

/* Without the privilege for this, it is merely slower on a busy node. */
static void hurry(struct gate_clients *clients)
{
	if (clients->hurried_thread)
		return;
	clients->hurried_thread = (id_t)syscall(SYS_gettid);
	clients->usual_niceness = getpriority(PRIO_PROCESS, clients->hurried_thread);
	setpriority(PRIO_PROCESS, clients->hurried_thread, MIN(clients->usual_niceness, NICENESS));
}

static void admit(struct client *client)
{
	struct gate_clients *clients = client->clients;
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = client };

	if (epoll_ctl(clients->epoll_fd, EPOLL_CTL_ADD, client->fd, &event)) {
		drop(client);
		return;
	}
	hurry(clients);
	client->phase = PHASE_OPEN;
	client->events = event.events;
	requests_add_owner(clients->requests, &client->owner);
}

static void refuse_offline(struct client *client, const char *rule)
{
	char reason[LIMIT_GATE_LINE_BYTES];

	text_format(reason, sizeof(reason),
		    "offline processes (%s) may not connect; mark it --online if it is the service",
		    rule);
	turn_away(client->clients, client->fd, client->pid, WARN_OFFLINE, reason);
	drop(client);
}

static void hear_of_peer(void *context, pid_t pid, enum peer_result result, const char *rule)
{
	struct gate_clients *clients = context;

	for (struct client *client = LIST_FIRST(&clients->all), *next; client; client = next) {
		next = LIST_NEXT(client, link);
		if (client->pid != pid)
			continue;
		if (result == PEER_OFFLINE)
			refuse_offline(client, rule);
		else if (client->phase == PHASE_UNJUDGED && result == PEER_GONE)
			drop(client);
		else if (client->phase == PHASE_UNJUDGED)
			admit(client);
	}
}

static void add(struct gate_clients *clients, int fd, pid_t pid)
{
	struct client *client = memory_alloc(1, sizeof(*client));

	*client = (struct client){ .clients = clients, .fd = fd, .pid = pid };
	client->lines = (struct lines){ .handle = take_line,
					.context = client,
					.limit = LIMIT_GATE_LINE_BYTES };
	replies_init(&client->replies, fd, update_watch);
	LIST_INSERT_HEAD(&clients->all, client, link);
	clients->counts->connected++;
	if (pid && !peer_check_is_admitted(clients->peers, pid))
		peer_check_request(clients->peers, pid);
	else
		admit(client);
}

static void greet(struct gate_clients *clients, int fd)
{
	struct ucred peer = { 0 };
	socklen_t size = sizeof(peer);
	char reason[LIMIT_GATE_LINE_BYTES];

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	    clients->counts->connected < clients->most) {
		add(clients, fd, peer.pid);
		return;
	}
	text_format(reason, sizeof(reason),
		    "the limit of %zu connections is reached; share one among many requests",
		    clients->most);
	turn_away(clients, fd, peer.pid, WARN_CONNECTIONS, reason);
	close(fd);
}

bool clients_accept(struct gate_clients *clients, int listener_fd)
{
	for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
		int fd = accept4(listener_fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

		if (fd < 0)
			return errno == EAGAIN || errno == ECONNABORTED;
		greet(clients, fd);
	}
	return true;
}

void clients_recheck_roles(struct gate_clients *clients)
{
	peer_check_refresh(clients->peers);
}

/* Returns how many connections there are descriptors for. */
static size_t make_room(void)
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
	size_t most = make_room();
	int epoll_fd = epoll_create1(EPOLL_CLOEXEC);

	if (epoll_fd < 0)
		return NULL;
	struct gate_clients *clients = memory_alloc(1, sizeof(*clients));

	*clients = (struct gate_clients){ parts, requests, counts, .epoll_fd = epoll_fd,
					  .most = most };
	clients->peers = peer_check_new(parts->control, hear_of_peer, clients);
	loop_watch(parts->loop, epoll_fd, POLLIN, serve_ready, clients);
	return clients;
}

void clients_free(struct gate_clients *clients)
{
	for (struct client *client = LIST_FIRST(&clients->all), *next; client; client = next) {
		next = LIST_NEXT(client, link);
		drop(client);
	}
	peer_check_free(clients->peers);
	/* At the exit, that thread has already ended. */
	if (clients->hurried_thread == (id_t)syscall(SYS_gettid))
		setpriority(PRIO_PROCESS, clients->hurried_thread, clients->usual_niceness);
	loop_unwatch(clients->parts->loop, clients->epoll_fd);
	close(clients->epoll_fd);
	free(clients);
}
