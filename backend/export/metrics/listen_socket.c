#include "export/metrics/listen_socket.h"

#include <errno.h>
#include <string.h>

#include "base/socket.h"
#include "qos/text.h"

#define BACKLOG 128

static const char *fix_for_errno(int cause)
{
	if (cause == EADDRINUSE)
		return "stop what listens there, or choose another port";
	if (cause == EACCES)
		return "choose a port above 1023";
	return "give an address of this node";
}

static int listen_on(const struct socket_address *address, struct error *error)
{
	struct addrinfo *places;
	int fd = -1, cause = socket_resolve(address, &places);

	if (cause) {
		error_set(error, STATUS_FAILED, "%s; %s", gai_strerror(cause), fix_for_errno(0));
		return -1;
	}
	/*
	 * If the port is taken, the name's other addresses are not tried: clients would reach the
	 * wrong server.
	 */
	for (const struct addrinfo *place = places; place && fd < 0 && cause != EADDRINUSE;
	     place = place->ai_next) {
		fd = socket_listen(place, BACKLOG);
		cause = errno;
	}
	freeaddrinfo(places);
	if (fd < 0)
		error_set(error, STATUS_FAILED, "%s; %s", strerror(cause), fix_for_errno(cause));
	return fd;
}

/* Listens on "::", which accepts IPv4 too, or on "0.0.0.0" if the node has no IPv6. */
static int listen_everywhere(int port, struct error *error)
{
	int fd = listen_on(&(struct socket_address){ "::", port }, error);

	return fd >= 0 ? fd : listen_on(&(struct socket_address){ "0.0.0.0", port }, error);
}

bool listen_socket_open(struct listen_socket *listener, const char *address, struct error *error)
{
	struct socket_address parsed;
	struct error failure;

	listener->fd = -1;
	if (!socket_parse_address(address, &parsed) || parsed.port == SOCKET_NO_PORT ||
	    strpbrk(parsed.host, "/[]"))
		return error_set(error, STATUS_USAGE,
				 "--listen '%.60s' is not ADDRESS:PORT; write 127.0.0.1:9840, "
				 "[::1]:9840 or, for every address, :9840",
				 address);
	listener->fd = parsed.host[0] ? listen_on(&parsed, &failure)
				      : listen_everywhere(parsed.port, &failure);
	if (listener->fd < 0)
		return error_set(error, failure.status, "cannot listen on %.100s: %s", address,
				 failure.text);
	text_format(listener->url, sizeof(listener->url), "http://%s/metrics",
		    socket_local_name(listener->fd).text);
	return true;
}
