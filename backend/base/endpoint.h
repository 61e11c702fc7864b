/*
 * The numeric address and port of one end of a TCP connection. IPv4 and IPv6 share one form, so
 * that they can be compared. latency/ uses this to find the local process that listens behind a
 * URL. For host names and for opening sockets, see base/socket.h.
 */
#ifndef BASE_ENDPOINT_H
#define BASE_ENDPOINT_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

struct endpoint {
	struct in6_addr address; /* an IPv4 address is stored as ::ffff:A.B.C.D */
	uint32_t port;		 /* 0 if unknown */
};

/* Parses a numeric IPv4 or IPv6 address. */
bool endpoint_parse_address(const char *text, struct in6_addr *address);
/* Returns the form in which an IPv4 address is stored. */
struct in6_addr endpoint_map_ipv4(uint32_t ipv4_in_network_order);

/* Returns whether a connection to @address stays on this machine's loopback interface. */
bool endpoint_is_loopback(const struct in6_addr *address);
/* Returns whether a socket that listens at @bound gets the connections to @address. */
bool endpoint_accepts(const struct in6_addr *bound, const struct in6_addr *address);

#endif
