#include "control/gate/replies.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "control/governor/governor.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

#define MAX_QUESTIONS 4096
#define MAX_UNSENT_BYTES (64 * KIB)
#define REPLY_SIZE (LIMIT_GATE_LINE_BYTES + 1)

struct question {
	struct governor_waiter waiter;
	struct replies *replies;
	STAILQ_ENTRY(question) next;
	bool is_answered;
	char *refusal;
};

/* Returns its length. Reasons can quote strangers' text. */
static size_t compose(const char *refusal, char reply[REPLY_SIZE])
{
	text_format(reply, REPLY_SIZE - 1, "%s%s", refusal ? "no " : "ok", refusal ? refusal : "");
	size_t length = strlen(reply);

	for (char *at = reply; *at; at++)
		if (*at < ' ' || *at > '~')
			*at = '?';
	reply[length] = '\n';
	return length + 1;
}

void replies_send_farewell(int fd, const char *reason)
{
	char reply[REPLY_SIZE];

	send(fd, reply, compose(reason, reply), MSG_DONTWAIT | MSG_NOSIGNAL);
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
		replies->unsent_bytes += compose(refusal, replies->unsent + replies->unsent_bytes);
}

static void drop_first(struct replies *replies)
{
	struct question *question = STAILQ_FIRST(&replies->questions);

	STAILQ_REMOVE_HEAD(&replies->questions, next);
	replies->question_count--;
	free(question->refusal);
	free(question);
}

static void answer(void *context, const char *refusal)
{
	struct question *question = context;
	struct replies *replies = question->replies;

	question->is_answered = true;
	question->refusal = refusal ? memory_copy_text(refusal) : NULL;
	while ((question = STAILQ_FIRST(&replies->questions)) && question->is_answered) {
		add_unsent(replies, question->refusal);
		drop_first(replies);
	}
	replies_flush(replies);
	replies->changed(replies);
}

/* NULL if too many are open. */
static struct question *add_question(struct replies *replies)
{
	if (replies->question_count == MAX_QUESTIONS) {
		replies->has_overflowed = true;
		replies->changed(replies);
		return NULL;
	}
	struct question *question = memory_alloc(1, sizeof(*question));

	question->waiter = (struct governor_waiter){ .done = answer, .context = question };
	question->replies = replies;
	STAILQ_INSERT_TAIL(&replies->questions, question, next);
	replies->question_count++;
	return question;
}

void replies_await(struct replies *replies, struct governor *governor)
{
	struct question *question = add_question(replies);

	if (question)
		governor_wait(governor, &question->waiter);
}

void replies_refuse(struct replies *replies, const char *reason)
{
	struct question *question = add_question(replies);

	if (question)
		answer(question, reason);
}

void replies_init(struct replies *replies, int fd, void (*changed)(struct replies *replies))
{
	*replies = (struct replies){ .fd = fd, .changed = changed };
	STAILQ_INIT(&replies->questions);
}

void replies_release(struct replies *replies)
{
	while (!STAILQ_EMPTY(&replies->questions)) {
		governor_cancel_wait(&STAILQ_FIRST(&replies->questions)->waiter);
		drop_first(replies);
	}
	free(replies->unsent);
}
