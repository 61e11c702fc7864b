/*
 * The TCP connection between the two `rdma-probe` processes. It carries their offers (handshake.h)
 * and one-byte reports of success or failure; the test's own messages go over RDMA. Every wait has
 * a deadline, except a server's wait for its client.
 */
#ifndef HELPERS_VERBS_TCP_PEER_H
#define HELPERS_VERBS_TCP_PEER_H

#include "base/socket.h"
#include "helpers/verbs/handshake.h"
#include "qos/clock.h"

#define PEER_DEADLINE_S 5
#define PEER_DEADLINE_NS (PEER_DEADLINE_S * NS_PER_S)

/* Before use, set `fd` to -1, set `stop`, and zero the rest. */
struct tcp_peer {
	int fd;				   /* -1 until connected, and always in a loopback test */
	const volatile sig_atomic_t *stop; /* becomes the number of a signal that asks us to stop */
	struct socket_address address;	   /* where to connect or to listen */
	struct socket_name name;	   /* of the other end, once it is connected */
};

/* Sets peer->address from HOST, HOST:PORT, IPV6 or [IPV6]:PORT. */
bool tcp_peer_parse_address(struct tcp_peer *peer, const char *text, struct error *error);
bool tcp_peer_connect(struct tcp_peer *peer, struct error *error);
/* Listens, passes the address to @announce, accepts one client, and stops listening. */
bool tcp_peer_accept(struct tcp_peer *peer, void (*announce)(const char *address),
		     struct error *error);
void tcp_peer_close(struct tcp_peer *peer);

bool tcp_peer_send_offer(struct tcp_peer *peer, const struct handshake_offer *ours,
			 struct error *error);
/* Reads and checks an offer; see handshake_decode() for the arguments. */
bool tcp_peer_receive_offer(struct tcp_peer *peer, const struct handshake_offer *ours,
			    bool is_from_server, struct handshake_offer *theirs,
			    struct error *error);

/*
 * Reports our success and waits for the peer to report its own. Without a connection, as in a
 * loopback test, it succeeds at once.
 */
bool tcp_peer_exchange_status(struct tcp_peer *peer, struct error *error);
/* Reports our failure, if there is a connection. It does not wait. */
void tcp_peer_send_failure(struct tcp_peer *peer);
/* Fails if the peer has hung up or reported a failure. It does not wait. */
bool tcp_peer_check_status(struct tcp_peer *peer, struct error *error);
/* Fails if a signal has asked us to stop. */
bool tcp_peer_check_not_stopped(const struct tcp_peer *peer, struct error *error);

#endif
