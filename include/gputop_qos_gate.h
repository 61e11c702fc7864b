/* SPDX-License-Identifier: MIT */
/*
 * Tells gputop-qos when the online service has requests in flight; see gputop-qos-gate(7).
 * Copy this one file into a C99 or C++ project, and link with -pthread.
 *
 *	static struct gputop_qos_gate gate;
 *
 *	gputop_qos_gate_open(&gate, NULL);		once
 *	uint64_t id = gputop_qos_gate_begin(&gate);	as a request arrives
 *	gputop_qos_gate_first(&gate, id);		if it streams: after the first token,
 *	gputop_qos_gate_token(&gate, id);		and after each later one
 *	gputop_qos_gate_end(&gate, id);			however it ends
 *
 * No call waits for gputop-qos, fails, raises a signal or changes errno. While it is absent,
 * requests go unreported, and each begin tries to connect. Threads may share a gate, and the child
 * of a fork makes a connection of its own. Not for signal handlers.
 */
#ifndef GPUTOP_QOS_GATE_H
#define GPUTOP_QOS_GATE_H

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define GPUTOP_QOS_GATE_PATH "/run/gputop-qos/gate.sock"

/* The members are private, like the functions whose names end in an underscore. */
struct gputop_qos_gate {
	struct sockaddr_un address;
	pid_t pid; /* the process that this state belongs to; negated while a child resets it */
	pthread_mutex_t lock;
	int fd, has_hung_up;
	ino_t inode;		    /* of the socket, to tell whether fd still is that socket */
	uint64_t next_id, first_id; /* IDs below first_id ended with an earlier connection */
	size_t in_flight, unsent_bytes;
	char unsent[16384]; /* lines for which the socket had no room yet */
};

/* This is the calling thread's state, which each call saves and restores. */
struct gputop_qos_gate_caller_ {
	int error_number, cancel_state;
};

static inline void gputop_qos_gate_clear_requests_(struct gputop_qos_gate *gate)
{
	gate->first_id = gate->next_id;
	gate->in_flight = gate->unsent_bytes = 0;
}

/*
 * Closes our direction of the connection. gputop-qos then ends all of our requests, so this works
 * even when the socket has no room for their "end" lines.
 */
static inline void gputop_qos_gate_hang_up_(struct gputop_qos_gate *gate)
{
	shutdown(gate->fd, SHUT_WR);
	gate->has_hung_up = 1;
	gputop_qos_gate_clear_requests_(gate);
}

/* The inode is checked because a child may have closed the descriptor and reused its number. */
static inline void gputop_qos_gate_disconnect_(struct gputop_qos_gate *gate)
{
	struct stat file;

	if (gate->fd >= 0 && fstat(gate->fd, &file) == 0 && file.st_ino == gate->inode)
		close(gate->fd);
	gate->fd = -1;
	gate->has_hung_up = 0;
	gputop_qos_gate_clear_requests_(gate);
}

/* Returns whether there is a connection to write to. */
static inline int gputop_qos_gate_connect_(struct gputop_qos_gate *gate)
{
	struct stat file;
	char byte;

	if (gate->fd >= 0 && !gate->has_hung_up)
		return 1;
	/* Until gputop-qos has closed the last connection, new ones would only pile up. */
	if (gate->fd >= 0 && recv(gate->fd, &byte, 1, 0) < 0 && errno == EAGAIN)
		return 0;
	gputop_qos_gate_disconnect_(gate);
	if (!gate->address.sun_path[0])
		return 0;
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return 0;
	if (connect(fd, (const struct sockaddr *)&gate->address, sizeof(gate->address)) ||
	    fstat(fd, &file)) {
		close(fd);
		return 0;
	}
	gate->fd = fd;
	gate->inode = file.st_ino;
	return 1;
}

static inline void gputop_qos_gate_send_(struct gputop_qos_gate *gate, const char *verb,
					 uint64_t id)
{
	size_t room = sizeof(gate->unsent) - gate->unsent_bytes;
	int length =
		snprintf(gate->unsent + gate->unsent_bytes, room, "%s %" PRIu64 "\n", verb, id);

	if ((size_t)length >= room) {
		gputop_qos_gate_hang_up_(gate);
		return;
	}
	gate->unsent_bytes += (size_t)length;
	ssize_t sent = send(gate->fd, gate->unsent, gate->unsent_bytes, MSG_NOSIGNAL);

	if (sent < 0 && errno != EAGAIN) {
		gputop_qos_gate_disconnect_(gate);
	} else if (sent > 0) {
		gate->unsent_bytes -= (size_t)sent;
		memmove(gate->unsent, gate->unsent + sent, gate->unsent_bytes);
	}
	/* No later call would send the last "end", and offline work would stay held. */
	if (gate->unsent_bytes && !gate->in_flight)
		gputop_qos_gate_hang_up_(gate);
}

/*
 * In the child of a fork, the lock may be held by a thread that no longer exists. So the first
 * caller in a new process resets the lock and the connection, while other callers wait.
 */
static inline void gputop_qos_gate_reset_after_fork_(struct gputop_qos_gate *gate)
{
	pid_t self = getpid(), owner;

	while ((owner = __atomic_load_n(&gate->pid, __ATOMIC_ACQUIRE)) != self) {
		if (owner == -self || !__sync_bool_compare_and_swap(&gate->pid, owner, -self)) {
			sched_yield();
			continue;
		}
		pthread_mutex_init(&gate->lock, NULL);
		gputop_qos_gate_disconnect_(gate);
		__atomic_store_n(&gate->pid, self, __ATOMIC_RELEASE);
	}
}

static inline struct gputop_qos_gate_caller_ gputop_qos_gate_lock_(struct gputop_qos_gate *gate)
{
	struct gputop_qos_gate_caller_ caller = { errno, 0 };

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
	gputop_qos_gate_reset_after_fork_(gate);
	pthread_mutex_lock(&gate->lock);
	return caller;
}

static inline void gputop_qos_gate_unlock_(struct gputop_qos_gate *gate,
					   struct gputop_qos_gate_caller_ caller)
{
	pthread_mutex_unlock(&gate->lock);
	pthread_setcancelstate(caller.cancel_state, &caller.cancel_state);
	errno = caller.error_number;
}

static inline void gputop_qos_gate_report_(struct gputop_qos_gate *gate, const char *verb,
					   uint64_t id, size_t ended)
{
	if (!id)
		return;
	struct gputop_qos_gate_caller_ caller = gputop_qos_gate_lock_(gate);

	if (id >= gate->first_id && gate->in_flight) {
		gate->in_flight -= ended;
		gputop_qos_gate_send_(gate, verb, id);
	}
	gputop_qos_gate_unlock_(gate, caller);
}

/* Call this first. If @path is NULL, it is $GPUTOP_QOS_GATE or else GPUTOP_QOS_GATE_PATH. */
static inline void gputop_qos_gate_open(struct gputop_qos_gate *gate, const char *path)
{
	path = path ? path : getenv("GPUTOP_QOS_GATE");
	path = path && *path ? path : GPUTOP_QOS_GATE_PATH;
	memset(gate, 0, sizeof(*gate));
	gate->address.sun_family = AF_UNIX;
	if (strlen(path) < sizeof(gate->address.sun_path))
		memcpy(gate->address.sun_path, path, strlen(path));
	gate->fd = -1;
	gate->next_id = 1;
	struct gputop_qos_gate_caller_ caller = gputop_qos_gate_lock_(gate);

	gputop_qos_gate_connect_(gate);
	gputop_qos_gate_unlock_(gate, caller);
}

/* Returns the request's ID; or 0, which the other calls accept, if it goes unreported. */
static inline uint64_t gputop_qos_gate_begin(struct gputop_qos_gate *gate)
{
	struct gputop_qos_gate_caller_ caller = gputop_qos_gate_lock_(gate);
	uint64_t id = 0;

	/* The first try may only discover that gputop-qos has restarted. */
	for (int tries = 0; tries < 2 && !id && gputop_qos_gate_connect_(gate); tries++) {
		id = gate->next_id++;
		gate->in_flight++;
		gputop_qos_gate_send_(gate, "begin", id);
		id = id >= gate->first_id ? id : 0;
	}
	gputop_qos_gate_unlock_(gate, caller);
	return id;
}

/* Reports that the request's first token has been produced. */
static inline void gputop_qos_gate_first(struct gputop_qos_gate *gate, uint64_t id)
{
	gputop_qos_gate_report_(gate, "first", id, 0);
}

/* Reports each later token. */
static inline void gputop_qos_gate_token(struct gputop_qos_gate *gate, uint64_t id)
{
	gputop_qos_gate_report_(gate, "token", id, 0);
}

/* Reports that the reply will not be streamed, so that no first token is waited for. */
static inline void gputop_qos_gate_whole(struct gputop_qos_gate *gate, uint64_t id)
{
	gputop_qos_gate_report_(gate, "whole", id, 0);
}

/* Reports that the request was refused, so that its end leaves no latency. */
static inline void gputop_qos_gate_discard(struct gputop_qos_gate *gate, uint64_t id)
{
	gputop_qos_gate_report_(gate, "discard", id, 0);
}

/* A request lapses 60 s after the last call about it. This keeps a silent one in flight. */
static inline void gputop_qos_gate_renew(struct gputop_qos_gate *gate, uint64_t id)
{
	gputop_qos_gate_report_(gate, "begin", id, 0);
}

/* Reports that the request is over. Call it once for each begin. */
static inline void gputop_qos_gate_end(struct gputop_qos_gate *gate, uint64_t id)
{
	gputop_qos_gate_report_(gate, "end", id, 1);
}

/* Ends what is in flight, and releases the connection. A later begin would connect again. */
static inline void gputop_qos_gate_close(struct gputop_qos_gate *gate)
{
	struct gputop_qos_gate_caller_ caller = gputop_qos_gate_lock_(gate);

	if (gate->fd >= 0)
		gputop_qos_gate_hang_up_(gate);
	gputop_qos_gate_disconnect_(gate);
	gputop_qos_gate_unlock_(gate, caller);
}

#endif
