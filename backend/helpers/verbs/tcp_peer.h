/* The TCP connection to the other probe. Every wait but that for a client has a deadline. */
#ifndef HELPERS_VERBS_TCP_PEER_H
#define HELPERS_VERBS_TCP_PEER_H

#include "base/socket.h"
#include "helpers/verbs/handshake.h"
#include "qos/clock.h"

#define PEER_DEADLINE_S 5
#define PEER_DEADLINE_NS (PEER_DEADLINE_S * NS_PER_S)

/* Start with fd at -1, as it stays in loopback, and stop set. */
struct tcp_peer {
	int fd;
	const volatile sig_atomic_t *stop;
	struct socket_address address; /* where to connect or to listen */
	struct socket_name name;       /* of the other end, once it is connected */
};

/* HOST, HOST:PORT, an IPv6 address, or [ADDRESS]:PORT. */
bool tcp_peer_parse_address(struct tcp_peer *peer, const char *text, struct error *error);
bool tcp_peer_connect(struct tcp_peer *peer, struct error *error);
/* Takes one client, and listens no longer. */
bool tcp_peer_accept(struct tcp_peer *peer, void (*announce)(const char *address),
		     struct error *error);
void tcp_peer_close(struct tcp_peer *peer);

bool tcp_peer_send_offer(struct tcp_peer *peer, const struct handshake_offer *ours,
			 struct error *error);
bool tcp_peer_receive_offer(struct tcp_peer *peer, const struct handshake_offer *ours,
			    bool is_answer, struct handshake_offer *theirs, struct error *error);

/* Tells of our success and waits for the peer's. The rest succeed in loopback too. */
bool tcp_peer_exchange_status(struct tcp_peer *peer, struct error *error);
void tcp_peer_send_failure(struct tcp_peer *peer);
/* Without waiting: whether the peer is still there and has reported no failure. */
bool tcp_peer_check_status(struct tcp_peer *peer, struct error *error);
/* Whether no signal has asked us to stop. */
bool tcp_peer_check_not_stopped(const struct tcp_peer *peer, struct error *error);

#endif
