/*
 * Who is at the other end. A peer that is not offline is online from then until it exits, so that
 * a service keeps its role between connections. /proc is read off the loop's thread.
 */
#ifndef CONTROL_GATE_PEER_CHECK_H
#define CONTROL_GATE_PEER_CHECK_H

#include <sys/types.h>

#include "control/gate/gate.h"

enum peer_standing {
	PEER_WELCOME,
	PEER_OFFLINE, /* @rule says why */
	PEER_GONE
};
typedef void peer_handler(void *context, pid_t pid, enum peer_standing standing, const char *rule);

/* All on the loop's thread, where @handle is called too. */
struct peer_check *peer_check_new(const struct gate_parts *parts, peer_handler *handle,
				  void *context);
/* Withdraws their roles. */
void peer_check_free(struct peer_check *peers);

/* The handler hears of @pid soon. */
void peer_check_ask(struct peer_check *peers, pid_t pid);
/* The handler hears of those that have become offline. */
void peer_check_review(struct peer_check *peers);

#endif
