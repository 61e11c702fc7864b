/* The TCP connection to the other probe. Every wait but that for a client has a deadline. */
#ifndef HELPERS_VERBS_TCP_PEER_H
#define HELPERS_VERBS_TCP_PEER_H

#include <netdb.h>

#include "helpers/verbs/handshake.h"
#include "qos/clock.h"

#define PEER_DEADLINE_S 5
#define PEER_DEADLINE_NS (PEER_DEADLINE_S * NS_PER_S)

/* Start with fd at -1, as it stays in loopback, and stop set. */
struct peer {
	int fd;
	const volatile sig_atomic_t *stop;
	char host[NI_MAXHOST], port[8];
	char name[80]; /* of the other end, once it is connected */
};

/* HOST, HOST:PORT, an IPv6 address, or [ADDRESS]:PORT. */
bool peer_parse_address(struct peer *peer, const char *text, struct error *error);
bool peer_connect(struct peer *peer, struct error *error);
/* Takes one client, and listens no longer. */
bool peer_accept(struct peer *peer, void (*announce)(const char *address), struct error *error);
void peer_close(struct peer *peer);

bool peer_send_offer(struct peer *peer, const struct exchange *ours, struct error *error);
bool peer_receive_offer(struct peer *peer, const struct exchange *ours, bool is_answer,
			struct exchange *theirs, struct error *error);

/* Tells of our success and waits for the peer's. The rest succeed in loopback too. */
bool peer_agree(struct peer *peer, struct error *error);
void peer_tell_failure(struct peer *peer);
/* Without waiting: whether the peer is still there and has reported no failure. */
bool peer_is_well(struct peer *peer, struct error *error);
/* Whether no signal has asked us to stop. */
bool peer_may_go_on(const struct peer *peer, struct error *error);

#endif
