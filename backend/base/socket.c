#include "base/socket.h"

#include <netinet/in.h>
#include <string.h>

#include "base/files.h"
#include "qos/text.h"

bool socket_parse_address(const char *text, struct socket_address *address)
{
	const char *host = text, *host_end, *rest;
	int64_t port = SOCKET_NO_PORT;

	if (*text == '[') {
		host_end = strchr(++host, ']');
		if (!host_end || host_end == host)
			return false;
		rest = host_end + 1;
	} else {
		const char *colon = strchr(text, ':');

		/* Several colons make a bare IPv6 address, which cannot have a port. */
		rest = host_end = colon && colon == strrchr(text, ':') ? colon : strchr(text, '\0');
	}
	if ((size_t)(host_end - host) >= sizeof(address->host) ||
	    (*rest && (*rest != ':' || !text_to_int(rest + 1, 0, UINT16_MAX, &port))))
		return false;
	text_format(address->host, sizeof(address->host), "%.*s", (int)(host_end - host), host);
	address->port = (int)port;
	return true;
}

int socket_resolve(const struct socket_address *address, struct addrinfo **found)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	char port[16];

	text_format(port, sizeof(port), "%d", address->port);
	return getaddrinfo(address->host, port, &hints, found);
}

int socket_listen(const struct addrinfo *place, int backlog)
{
	int fd = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -1;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (place->ai_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 0 }, sizeof(int));
	if (bind(fd, place->ai_addr, place->ai_addrlen) || listen(fd, backlog))
		files_close(&fd);
	return fd;
}

struct socket_name socket_name_of(const struct sockaddr *address, socklen_t length)
{
	char host[96] = "?", port[8] = "?";
	struct socket_name name;

	getnameinfo(address, length, host, sizeof(host), port, sizeof(port),
		    NI_NUMERICHOST | NI_NUMERICSERV);
	text_format(name.text, sizeof(name.text), strchr(host, ':') ? "[%s]:%s" : "%s:%s", host,
		    port);
	return name;
}

struct socket_name socket_local_name(int fd)
{
	struct sockaddr_storage address;
	socklen_t length = sizeof(address);

	if (getsockname(fd, (struct sockaddr *)&address, &length))
		return (struct socket_name){ "?:?" };
	return socket_name_of((struct sockaddr *)&address, length);
}
