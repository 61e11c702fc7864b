#include "export/metrics/listen_socket.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <string.h>

#include "base/files.h"
#include "qos/text.h"

#define BACKLOG 128

/* Cuts @text in two. The host is empty for every address. */
static bool split(char *text, const char **host, const char **port)
{
	char *colon = strrchr(text, ':');
	int64_t number;

	if (!colon || strchr(text, '/') || !text_to_int(colon + 1, 0, UINT16_MAX, &number))
		return false;
	*colon = '\0';
	*port = colon + 1;
	*host = text;
	if (text[0] != '[' || colon[-1] != ']')
		return !strpbrk(text, ":[]");
	colon[-1] = '\0';
	*host = text + 1;
	return **host != '\0';
}

static int listen_at(const struct addrinfo *place)
{
	int fd = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -1;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (place->ai_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 0 }, sizeof(int));
	if (bind(fd, place->ai_addr, place->ai_addrlen) || listen(fd, BACKLOG))
		files_close(&fd);
	return fd;
}

static const char *fix_for(int cause)
{
	if (cause == EADDRINUSE)
		return "stop what listens there, or choose another port";
	if (cause == EACCES)
		return "choose a port above 1023";
	return "give an address of this node";
}

static int listen_on(const char *host, const char *port, struct error *error)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM }, *places;
	int fd = -1, cause = getaddrinfo(host, port, &hints, &places);

	if (cause) {
		error_set(error, STATUS_FAILED, "%s; %s", gai_strerror(cause), fix_for(0));
		return -1;
	}
	/* A name's other address is no way round a port that is taken. */
	for (const struct addrinfo *place = places; place && fd < 0 && cause != EADDRINUSE;
	     place = place->ai_next) {
		fd = listen_at(place);
		cause = errno;
	}
	freeaddrinfo(places);
	if (fd < 0)
		error_set(error, STATUS_FAILED, "%s; %s", strerror(cause), fix_for(cause));
	return fd;
}

static void find_url(struct listen_socket *listener)
{
	struct sockaddr_storage address;
	socklen_t size = sizeof(address);
	char host[96] = "?", port[8] = "?";

	if (getsockname(listener->fd, (struct sockaddr *)&address, &size) == 0)
		getnameinfo((struct sockaddr *)&address, size, host, sizeof(host), port,
			    sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV);
	text_format(listener->url, sizeof(listener->url),
		    strchr(host, ':') ? "http://[%s]:%s/metrics" : "http://%s:%s/metrics", host,
		    port);
}

bool listen_socket_open(struct listen_socket *listener, const char *address, struct error *error)
{
	const char *host, *port;
	struct error failure;
	char text[320];

	listener->fd = -1;
	if (!split(text_format(text, sizeof(text), "%s", address), &host, &port))
		return error_set(error, STATUS_USAGE,
				 "--listen '%.60s' is not ADDRESS:PORT; write 127.0.0.1:9840, "
				 "[::1]:9840 or, for every address, :9840",
				 address);
	listener->fd = listen_on(*host ? host : "::", port, &failure);
	if (listener->fd < 0 && !*host)
		listener->fd = listen_on("0.0.0.0", port, &failure);
	if (listener->fd < 0)
		return error_set(error, failure.status, "cannot listen on %.100s: %s", address,
				 failure.text);
	find_url(listener);
	return true;
}
