/*
 * Checks the role of each peer, which is the process at the other end of a gate connection. An
 * offline peer is refused, since it could otherwise make the governor suspend other jobs. Any other
 * peer counts as online from then until it exits, so that a service keeps its role between
 * connections.
 *
 * Finding a role reads /proc and runs the user's regular expressions, so the "gate-peers" thread
 * does it. These functions, and the handler, belong to the control thread and never wait for it.
 */
#ifndef CONTROL_GATE_PEER_CHECK_H
#define CONTROL_GATE_PEER_CHECK_H

#include <sys/types.h>

#include "control/actions/control.h"
#include "control/services/services.h"

enum peer_result {
	PEER_ADMITTED,
	PEER_OFFLINE,
	PEER_GONE
};

/* Gets the result for @pid. With PEER_OFFLINE, @rule names the rule that makes it offline. */
typedef void peer_handler(void *context, pid_t pid, enum peer_result result, const char *rule);

/* @services is told who the peers are after each lookup. */
struct peer_check *peer_check_new(struct control *control, struct services *services,
				  peer_handler *handle, void *context);
/* Withdraws the online role from the peers, and does not wait for a lookup that is running. */
void peer_check_free(struct peer_check *check);

/*
 * Returns whether @pid needs no lookup: it is still the very process that was admitted before, and
 * no role rule has changed since its last check.
 */
bool peer_check_is_admitted(const struct peer_check *check, pid_t pid);
/* Has @pid looked up. The handler gets the result later, and never before this returns. */
void peer_check_request(struct peer_check *check, pid_t pid);
/* Has all admitted peers looked up again. The handler is called for those that are now offline. */
void peer_check_refresh(struct peer_check *check);

#endif
