/* A holder's connections: turns their messages into events for the claims, and answers them. */
#ifndef HELPERS_HOLD_CONNECTIONS_H
#define HELPERS_HOLD_CONNECTIONS_H

#include "hold/protocol/claims.h"
#include "hold/protocol/message.h"

/* For each claim its claimant and two neighbouring ranks, and one that has yet to speak. */
#define LINKS_MAX (4 * HOLD_MAX_CLAIMS)

enum link_role {
	LINK_CLOSED,
	LINK_NEW,
	LINK_CLAIMANT,
	LINK_PEER, /* the holder of another rank: each ends its claim when the other hangs up */
};

struct link {
	enum link_role role;
	int fd, slot;
	pid_t pid;
	bool owed;	   /* an answer */
	bool told_resting; /* what it last heard */
};

struct links {
	struct claims *claims;
	struct process_id process;
	struct link all[LINKS_MAX];
};

/* Takes the descriptor. Returns NULL, having closed it, unless it leads to root and there is room.
 */
struct link *links_add(struct links *links, int fd);
/* Handles one message, or the hangup. */
void links_receive(struct links *links, struct link *link, int64_t now_ns);
/* Before the driver is called, which can be slow: passes on ended claims and forced runs. */
void links_tell_peers(struct links *links, bool all_end);
/*
 * After the queues have been brought in line with the claims. From @facts come queues, driver_ns,
 * touched and an outcome which, unless HOLD_OK, ends every claim.
 */
void links_tell_claimants(struct links *links, const struct message *facts, int64_t now_ns);

#endif
