#include "control/gate/replies.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "control/governor/governor.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

/* A client that exceeds either of these is disconnected. */
#define MAX_PENDING 4096
#define MAX_UNSENT_BYTES (64 * KIB)
#define REPLY_SIZE (LIMIT_GATE_LINE_BYTES + 1)

struct pending_reply {
	struct governor_waiter waiter;
	struct replies *replies;
	STAILQ_ENTRY(pending_reply) next;
	bool is_complete;
	char *refusal;
};

/*
 * Writes the reply's line, and returns its length. A reason can quote other programs' text, so all
 * but printable ASCII is replaced.
 */
static size_t format_reply(const char *refusal, char reply[REPLY_SIZE])
{
	text_format(reply, REPLY_SIZE - 1, "%s%s", refusal ? "no " : "ok", refusal ? refusal : "");
	size_t length = strlen(reply);

	for (char *at = reply; *at; at++)
		if (*at < ' ' || *at > '~')
			*at = '?';
	reply[length] = '\n';
	return length + 1;
}

void replies_send_rejection(int fd, const char *reason)
{
	char reply[REPLY_SIZE];

	send(fd, reply, format_reply(reason, reply), MSG_DONTWAIT | MSG_NOSIGNAL);
}

void replies_flush(struct replies *replies)
{
	if (!replies->unsent_bytes)
		return;
	ssize_t sent = send(replies->fd, replies->unsent, replies->unsent_bytes,
			    MSG_DONTWAIT | MSG_NOSIGNAL);

	if (sent < 0 && errno == EAGAIN)
		return;
	size_t done = sent < 0 ? replies->unsent_bytes : (size_t)sent;

	replies->unsent_bytes -= done;
	memmove(replies->unsent, replies->unsent + done, replies->unsent_bytes);
}

static void add_unsent(struct replies *replies, const char *refusal)
{
	if (!replies->unsent)
		replies->unsent = memory_resize(NULL, MAX_UNSENT_BYTES, 1);
	if (replies->unsent_bytes + REPLY_SIZE > MAX_UNSENT_BYTES)
		replies->has_overflowed = true;
	if (!replies->has_overflowed)
		replies->unsent_bytes +=
			format_reply(refusal, replies->unsent + replies->unsent_bytes);
}

static void drop_first(struct replies *replies)
{
	struct pending_reply *entry = STAILQ_FIRST(&replies->pending);

	STAILQ_REMOVE_HEAD(&replies->pending, next);
	replies->pending_count--;
	free(entry->refusal);
	free(entry);
}

/* Settles one reply, and sends those at the head of the queue that are settled. */
static void complete_reply(void *context, const char *refusal)
{
	struct pending_reply *entry = context;
	struct replies *replies = entry->replies;

	entry->is_complete = true;
	entry->refusal = refusal ? memory_copy_text(refusal) : NULL;
	while ((entry = STAILQ_FIRST(&replies->pending)) && entry->is_complete) {
		add_unsent(replies, entry->refusal);
		drop_first(replies);
	}
	replies_flush(replies);
	replies->changed(replies);
}

/* Returns NULL if too many replies are pending. */
static struct pending_reply *add_pending(struct replies *replies)
{
	if (replies->pending_count == MAX_PENDING) {
		replies->has_overflowed = true;
		replies->changed(replies);
		return NULL;
	}
	struct pending_reply *entry = memory_alloc(1, sizeof(*entry));

	entry->waiter = (struct governor_waiter){ .done = complete_reply, .context = entry };
	entry->replies = replies;
	STAILQ_INSERT_TAIL(&replies->pending, entry, next);
	replies->pending_count++;
	return entry;
}

void replies_await(struct replies *replies, struct governor_client *client)
{
	struct pending_reply *entry = add_pending(replies);

	if (entry)
		governor_wait(client, &entry->waiter);
}

void replies_refuse(struct replies *replies, const char *reason)
{
	struct pending_reply *entry = add_pending(replies);

	if (entry)
		complete_reply(entry, reason);
}

void replies_init(struct replies *replies, int fd, void (*changed)(struct replies *replies))
{
	*replies = (struct replies){ .fd = fd, .changed = changed };
	STAILQ_INIT(&replies->pending);
}

void replies_release(struct replies *replies)
{
	while (!STAILQ_EMPTY(&replies->pending)) {
		governor_cancel_wait(&STAILQ_FIRST(&replies->pending)->waiter);
		drop_first(replies);
	}
	free(replies->unsent);
}
