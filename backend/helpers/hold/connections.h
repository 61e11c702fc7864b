/* A holder's connections: turns their messages into events for the claims, and answers them. */
#ifndef HELPERS_HOLD_CONNECTIONS_H
#define HELPERS_HOLD_CONNECTIONS_H

#include "hold/protocol/claims.h"
#include "hold/protocol/message.h"

/* For each claim its claimant and two neighbouring ranks, and one that has yet to speak. */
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
	int fd, slot;
	pid_t pid;
	bool owed;	       /* an answer */
	bool reported_min_run; /* what it last heard */
};

struct connections {
	struct claims *claims;
	struct process_id process;
	struct connection all[CONNECTIONS_MAX];
};

/* Takes the descriptor. Returns NULL, having closed it, unless it leads to root and there is room.
 */
struct connection *connections_add(struct connections *connections, int fd);
/* Handles one message, or the hangup. */
void connections_receive(struct connections *connections, struct connection *connection,
			 int64_t now_ns);
/* Before the driver is called, which can be slow: passes on ended claims and forced runs. */
void connections_notify_peers(struct connections *connections, bool all_end);
/*
 * After the queues have been brought in line with the claims. From @facts come queues, driver_ns,
 * touched and an outcome which, unless HOLD_OK, ends every claim.
 */
void connections_reply_to_claimants(struct connections *connections, const struct message *facts,
				    int64_t now_ns);

#endif
