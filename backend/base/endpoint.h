/* A TCP address and port, of either family. */
#ifndef BASE_ENDPOINT_H
#define BASE_ENDPOINT_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

struct endpoint {
	struct in6_addr address; /* IPv4 is mapped */
	uint32_t port;		 /* 0 if unknown */
};

bool endpoint_parse_address(const char *text, struct in6_addr *address);
struct in6_addr endpoint_map_ipv4(uint32_t ipv4_in_network_order);

bool endpoint_is_loopback(const struct in6_addr *address);
/* Whether a socket that listens at @bound takes connections to @address. */
bool endpoint_accepts(const struct in6_addr *bound, const struct in6_addr *address);

#endif
