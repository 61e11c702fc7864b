/* What one connection is told. Answers name no ID, so they go out in the order of the questions. */
#ifndef CONTROL_GATE_REPLIES_H
#define CONTROL_GATE_REPLIES_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

struct governor;

struct replies {
	int fd;
	/* After an answer. It can come from inside the governor, so it must free nothing. */
	void (*changed)(struct replies *replies);
	STAILQ_HEAD(, pending_reply) pending;
	size_t pending_count;
	char *unsent;
	size_t unsent_bytes;
	bool has_overflowed; /* the client asks without reading */
};

void replies_init(struct replies *replies, int fd, void (*changed)(struct replies *replies));
void replies_release(struct replies *replies);

/* Answers when the governor does. */
void replies_await(struct replies *replies, struct governor *governor);
void replies_refuse(struct replies *replies, const char *reason);

/* Sends what the socket takes. Never waits. */
void replies_flush(struct replies *replies);

/* "no REASON", out of turn, to a connection that is about to be closed. */
void replies_send_rejection(int fd, const char *reason);

#endif
