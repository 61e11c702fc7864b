/*
 * The replies to one gate connection. Each "begin ID wait" gets one, "ok" or "no REASON". A reply
 * names no ID, so replies are sent in the order of the lines that asked for them. This runs on the
 * control thread, and never waits for the client.
 */
#ifndef CONTROL_GATE_REPLIES_H
#define CONTROL_GATE_REPLIES_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

struct governor_client;

struct replies {
	int fd;
	/* This runs after each reply, perhaps inside the governor, so it must free nothing. */
	void (*changed)(struct replies *replies);
	STAILQ_HEAD(, pending_reply) pending; /* the replies that cannot be sent yet, in order */
	size_t pending_count;
	char *unsent; /* finished replies that the socket has not taken */
	size_t unsent_bytes;
	bool has_overflowed; /* the client keeps asking, and does not read the replies */
};

/* Starts with nothing to send. @fd stays the caller's. */
void replies_init(struct replies *replies, int fd, void (*changed)(struct replies *replies));
/* Cancels the pending waits, and drops what has not been sent. */
void replies_release(struct replies *replies);

/* Queues a reply, which is sent when the governor has suspended the jobs or has refused. */
void replies_await(struct replies *replies, struct governor_client *client);
/* Queues the reply "no @reason". */
void replies_refuse(struct replies *replies, const char *reason);

/* Sends as much as the socket takes. */
void replies_flush(struct replies *replies);

/* Sends "no @reason" at once, to a connection that is about to be closed. */
void replies_send_rejection(int fd, const char *reason);

#endif
