#include "base/endpoint.h"

#include <arpa/inet.h>

struct in6_addr endpoint_map_ipv4(uint32_t ipv4_in_network_order)
{
	return (struct in6_addr){ .s6_addr32 = { 0, 0, htonl(0xffff), ipv4_in_network_order } };
}

bool endpoint_parse_address(const char *text, struct in6_addr *address)
{
	struct in_addr ipv4;

	if (inet_pton(AF_INET, text, &ipv4) != 1)
		return inet_pton(AF_INET6, text, address) == 1;
	*address = endpoint_map_ipv4(ipv4.s_addr);
	return true;
}

static bool is_any_ipv4(const struct in6_addr *address)
{
	return IN6_IS_ADDR_V4MAPPED(address) && !address->s6_addr32[3];
}

/* Servers print their URL with 0.0.0.0, and the kernel takes that for loopback. */
bool endpoint_is_loopback(const struct in6_addr *address)
{
	return IN6_IS_ADDR_LOOPBACK(address) || IN6_IS_ADDR_UNSPECIFIED(address) ||
	       is_any_ipv4(address) ||
	       (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[12] == IN_LOOPBACKNET);
}

bool endpoint_accepts(const struct in6_addr *bound, const struct in6_addr *address)
{
	return IN6_ARE_ADDR_EQUAL(bound, address) || IN6_IS_ADDR_UNSPECIFIED(bound) ||
	       (is_any_ipv4(bound) && IN6_IS_ADDR_V4MAPPED(address));
}
