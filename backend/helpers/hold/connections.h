/*
 * A holder's connections, to its claimants and to the holders of the job's other ranks (its peers).
 * This turns their messages into events for the claims' state machine, and sends the replies.
 */
#ifndef HELPERS_HOLD_CONNECTIONS_H
#define HELPERS_HOLD_CONNECTIONS_H

#include "hold/protocol/claims.h"
#include "hold/protocol/message.h"

/* Each claim can have four: its claimant, two peers, and one that has yet to say which it is. */
#define CONNECTIONS_MAX (4 * HOLD_MAX_CLAIMS)

enum connection_role {
	CONNECTION_CLOSED,
	CONNECTION_NEW,
	CONNECTION_CLAIMANT,
	CONNECTION_PEER, /* the holder of another rank: each ends its claim when the other hangs up
			  */
};

struct connection {
	enum connection_role role;
	int fd;
	int slot; /* of its claim in struct claims */
	pid_t pid;
	bool needs_reply;      /* a request has been applied and not yet answered */
	bool reported_min_run; /* whether we last told it that a minimum run is on */
};

struct connections {
	struct claims *claims;
	struct process_id process;
	bool sees_signals; /* the holder can tell when the job is told to end */
	struct connection all[CONNECTIONS_MAX];
};

/* Takes over @fd. Closes it and returns NULL if the other end is not root or there is no room. */
struct connection *connections_add(struct connections *connections, int fd);
/* Handles one message, or the hangup. */
void connections_receive(struct connections *connections, struct connection *connection,
			 int64_t now_ns);
/*
 * Tells the peers of forced runs, and hangs up on those whose claim has ended (with @all_end, on
 * all). Call it before a driver call, which can be slow.
 */
void connections_notify_peers(struct connections *connections, bool all_end);
/*
 * Sends each claimant the reply or notice that is due. Call it once the queues are in line with the
 * claims. @state gives queues, driver_ns, touched and an outcome which, unless HOLD_OK, ends every
 * claim.
 */
void connections_reply_to_claimants(struct connections *connections, const struct message *state,
				    int64_t now_ns);

#endif
