#include "helpers/verbs/tcp_peer.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>

#include "base/files.h"
#include "qos/memory.h"

#define DEFAULT_PORT 18515
#define SOCKET_FLAGS (SOCK_NONBLOCK | SOCK_CLOEXEC)
/* A signal that comes just before poll() is seen this much later. */
#define STOP_CHECK_MS 200

/* These are the values of the status byte on the wire. */
enum peer_status {
	PEER_SUCCEEDED,
	PEER_FAILED
};

bool tcp_peer_parse_address(struct tcp_peer *peer, const char *text, struct error *error)
{
	if (!socket_parse_address(text, &peer->address) || !peer->address.host[0] ||
	    peer->address.port == 0)
		return error_set(error, STATUS_USAGE,
				 "\"%.80s\" is not an address; write HOST, HOST:PORT or "
				 "[IPV6]:PORT, with a port from 1 to 65535",
				 text);
	if (peer->address.port == SOCKET_NO_PORT)
		peer->address.port = DEFAULT_PORT;
	return true;
}

bool tcp_peer_check_not_stopped(const struct tcp_peer *peer, struct error *error)
{
	return !*peer->stop ||
	       error_set(error, STATUS_FAILED, "stopped by a signal (%s)", strsignal(*peer->stop));
}

static int64_t new_deadline_ns(void)
{
	return clock_now_ns(&system_clock) + PEER_DEADLINE_NS;
}

/* Returns 0, ETIMEDOUT, or EINTR when asked to stop. */
static int wait_for_socket(const struct tcp_peer *peer, short events, int64_t deadline_ns)
{
	struct pollfd wanted = { .fd = peer->fd, .events = events };

	while (!*peer->stop) {
		int left_ms = clock_timeout_ms(&system_clock, deadline_ns);

		if (poll(&wanted, 1, left_ms < 0 ? STOP_CHECK_MS : MIN(left_ms, STOP_CHECK_MS)) > 0)
			return 0;
		if (left_ms == 0)
			return ETIMEDOUT;
	}
	return EINTR;
}

static struct addrinfo *resolve_address(const struct tcp_peer *peer, struct error *error)
{
	struct addrinfo *found;
	int code = socket_resolve(&peer->address, &found);

	if (code == 0)
		return found;
	error_set(error, STATUS_FAILED, "cannot resolve %.80s: %s; check it, or give an IP address",
		  peer->address.host, gai_strerror(code));
	return NULL;
}

/* The messages are small and each waits for a reply, so TCP must not hold them back. */
static void disable_send_delay(int fd)
{
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
}

/* Returns 0 or an errno value. */
static int try_connect(struct tcp_peer *peer, const struct addrinfo *address, int64_t deadline_ns)
{
	int cause;

	peer->fd = socket(address->ai_family, SOCK_STREAM | SOCKET_FLAGS, 0);
	if (peer->fd < 0 ||
	    (connect(peer->fd, address->ai_addr, address->ai_addrlen) && errno != EINPROGRESS))
		return errno;
	cause = wait_for_socket(peer, POLLOUT, deadline_ns);
	if (!cause)
		getsockopt(peer->fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){ sizeof(int) });
	return cause;
}

bool tcp_peer_connect(struct tcp_peer *peer, struct error *error)
{
	struct addrinfo *found = resolve_address(peer, error);
	int64_t deadline_ns = new_deadline_ns();
	int cause = 0;

	if (!found)
		return false;
	for (struct addrinfo *address = found; address && peer->fd < 0;
	     address = address->ai_next) {
		cause = try_connect(peer, address, deadline_ns);
		if (cause)
			tcp_peer_close(peer);
		else
			peer->name = socket_name_of(address->ai_addr, address->ai_addrlen);
	}
	freeaddrinfo(found);
	if (cause)
		return tcp_peer_check_not_stopped(peer, error) &&
		       error_set(error, STATUS_FAILED,
				 "cannot connect to %.80s, port %d: %s; start `gputop-qos "
				 "rdma-probe --listen ADDRESS` there first, and check the firewall",
				 peer->address.host, peer->address.port, strerror(cause));
	disable_send_delay(peer->fd);
	return true;
}

static bool start_listening(struct tcp_peer *peer, struct error *error)
{
	struct addrinfo *found = resolve_address(peer, error);
	int cause = 0;

	if (!found)
		return false;
	for (struct addrinfo *address = found; address && peer->fd < 0;
	     address = address->ai_next) {
		peer->fd = socket_listen(address, 1);
		cause = peer->fd < 0 ? errno : 0;
	}
	freeaddrinfo(found);
	return !cause || error_set(error, STATUS_FAILED,
				   "cannot listen on %.80s, port %d: %s; give an address of this "
				   "node and a free port, as ADDRESS:PORT",
				   peer->address.host, peer->address.port, strerror(cause));
}

bool tcp_peer_accept(struct tcp_peer *peer, void (*announce)(const char *address),
		     struct error *error)
{
	struct sockaddr_storage address = { 0 };
	socklen_t length = sizeof(address);
	int client = -1;

	if (!start_listening(peer, error))
		return false;
	announce(socket_local_name(peer->fd).text);
	while (client < 0 && wait_for_socket(peer, POLLIN, TIME_NEVER) == 0) {
		client = accept4(peer->fd, (struct sockaddr *)&address, &length, SOCKET_FLAGS);
		if (client < 0 && errno != EAGAIN && errno != ECONNABORTED && errno != EINTR)
			break;
	}
	tcp_peer_close(peer);
	peer->fd = client;
	if (client < 0)
		return tcp_peer_check_not_stopped(peer, error) &&
		       error_set(error, STATUS_FAILED, "cannot accept the client: %s; try again",
				 strerror(errno));
	peer->name = socket_name_of((struct sockaddr *)&address, length);
	disable_send_delay(client);
	return true;
}

void tcp_peer_close(struct tcp_peer *peer)
{
	files_close(&peer->fd);
}

static bool set_connection_error(const struct tcp_peer *peer, int cause, struct error *error)
{
	if (!tcp_peer_check_not_stopped(peer, error))
		return false;
	if (cause == ETIMEDOUT)
		return error_set(error, STATUS_FAILED,
				 "the peer %s did not answer in full within %d s; check that it is "
				 "gputop-qos rdma-probe, and still runs",
				 peer->name.text, PEER_DEADLINE_S);
	if (cause == ECONNRESET || cause == EPIPE)
		return error_set(error, STATUS_FAILED,
				 "the peer %s closed the connection early; see what it printed",
				 peer->name.text);
	return error_set(error, STATUS_FAILED, "lost the peer %s: %s; check the network",
			 peer->name.text, strerror(cause));
}

static bool send_all(struct tcp_peer *peer, const uint8_t *bytes, size_t length,
		     struct error *error)
{
	int64_t deadline_ns = new_deadline_ns();

	for (size_t sent = 0; sent < length;) {
		ssize_t count = send(peer->fd, bytes + sent, length - sent, MSG_NOSIGNAL);
		int cause = count < 0 ? errno : 0;

		if (cause == EAGAIN)
			cause = wait_for_socket(peer, POLLOUT, deadline_ns);
		if (cause)
			return set_connection_error(peer, cause, error);
		sent += (size_t)MAX(count, 0);
	}
	return true;
}

/* Returns how many bytes were received, or 0 with @error set. */
static size_t receive_some(struct tcp_peer *peer, uint8_t *bytes, size_t room, int64_t deadline_ns,
			   struct error *error)
{
	int cause;

	while (!(cause = wait_for_socket(peer, POLLIN, deadline_ns))) {
		ssize_t count = recv(peer->fd, bytes, room, 0);

		if (count > 0)
			return (size_t)count;
		cause = count ? errno : ECONNRESET;
		if (cause != EAGAIN)
			break;
	}
	set_connection_error(peer, cause, error);
	return 0;
}

bool tcp_peer_send_offer(struct tcp_peer *peer, const struct handshake_offer *ours,
			 struct error *error)
{
	uint8_t bytes[HANDSHAKE_MAX_BYTES];

	return send_all(peer, bytes, handshake_encode(ours, bytes), error);
}

/*
 * A server that refuses a client's offer still sends its own, so that the client too can tell its
 * operator what does not match. It repeats the client's size and round trips, or the client would
 * complain about those instead.
 */
static void send_offer_after_refusal(struct tcp_peer *peer, struct handshake_offer reply,
				     const struct handshake_offer *client_offer)
{
	reply.size = client_offer->size;
	reply.round_trips = client_offer->round_trips;
	tcp_peer_send_offer(peer, &reply, &(struct error){ 0 });
}

bool tcp_peer_receive_offer(struct tcp_peer *peer, const struct handshake_offer *ours,
			    bool is_from_server, struct handshake_offer *theirs,
			    struct error *error)
{
	int64_t deadline_ns = new_deadline_ns();
	uint8_t bytes[HANDSHAKE_MAX_BYTES] = { 0 };
	size_t length = 0;
	int wanted;

	while ((wanted = handshake_decode(bytes, length, ours, is_from_server, theirs, error)) >
	       0) {
		size_t count =
			receive_some(peer, bytes + length, (size_t)wanted, deadline_ns, error);

		if (!count)
			return false;
		length += count;
	}
	if (wanted < 0 && !is_from_server && handshake_has_magic(bytes, length))
		send_offer_after_refusal(peer, *ours,
					 length > HANDSHAKE_HEADER_BYTES ? theirs : ours);
	return wanted == 0;
}

static bool check_status_byte(const struct tcp_peer *peer, uint8_t status, struct error *error)
{
	return status == PEER_SUCCEEDED ||
	       error_set(error, STATUS_FAILED, "the peer %s reports a failure; see what it printed",
			 peer->name.text);
}

bool tcp_peer_exchange_status(struct tcp_peer *peer, struct error *error)
{
	uint8_t status = PEER_SUCCEEDED;

	return peer->fd < 0 || (send_all(peer, &status, 1, error) &&
				receive_some(peer, &status, 1, new_deadline_ns(), error) &&
				check_status_byte(peer, status, error));
}

void tcp_peer_send_failure(struct tcp_peer *peer)
{
	if (peer->fd >= 0)
		send(peer->fd, &(uint8_t){ PEER_FAILED }, 1, MSG_NOSIGNAL);
}

bool tcp_peer_check_status(struct tcp_peer *peer, struct error *error)
{
	uint8_t status;

	if (peer->fd < 0)
		return true;
	ssize_t count = recv(peer->fd, &status, 1, MSG_PEEK);

	if (count > 0)
		return check_status_byte(peer, status, error);
	return (count < 0 && errno == EAGAIN) ||
	       set_connection_error(peer, count ? errno : ECONNRESET, error);
}
