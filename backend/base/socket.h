/*
 * TCP addresses as people type them, and sockets that listen on them. The metrics port and the RDMA
 * probe share this. Each has its own default port and words its own errors.
 */
#ifndef BASE_SOCKET_H
#define BASE_SOCKET_H

#include <netdb.h>
#include <stdbool.h>

#define SOCKET_NO_PORT (-1)

struct socket_address {
	char host[NI_MAXHOST]; /* without brackets; empty in ":9840" */
	int port;	       /* from 0 to 65535, or SOCKET_NO_PORT */
};

/* A numeric "HOST:PORT" or "[IPV6]:PORT"; what cannot be found out is "?". */
struct socket_name {
	char text[112];
};

/* Splits HOST, HOST:PORT, :PORT, IPV6, [IPV6] or [IPV6]:PORT. It looks nothing up. */
bool socket_parse_address(const char *text, struct socket_address *address);

/*
 * Looks up the host, which can block on DNS. Returns 0 and a list for freeaddrinfo(), or a code for
 * gai_strerror().
 */
int socket_resolve(const struct socket_address *address, struct addrinfo **found);

/*
 * Opens a socket that listens on one entry of that list and does not block. On "::" it accepts IPv4
 * too. Returns it, or -1 with errno set.
 */
int socket_listen(const struct addrinfo *place, int backlog);

struct socket_name socket_name_of(const struct sockaddr *address, socklen_t length);
/* Names the address to which @fd is bound, with the real port if port 0 was asked for. */
struct socket_name socket_local_name(int fd);

#endif
