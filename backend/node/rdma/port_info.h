/*
 * The properties of an RDMA port that rarely change, such as its speed and its GID (its address on
 * the fabric). The verbs helper gets them from libibverbs; this file fills the gaps from sysfs.
 */
#ifndef NODE_RDMA_PORT_INFO_H
#define NODE_RDMA_PORT_INFO_H

#include <net/if.h>
#include <netinet/in.h>

#include "qos/optional.h"

/* A text is empty if it is unknown. */
struct port_info {
	char link_layer[16];
	struct opt_real rate_gbps;
	struct opt_int mtu_bytes;
	char netdev[IF_NAMESIZE];
	struct in6_addr gid;
	struct opt_int gid_index;
};

/*
 * Stores a RoCE v2 GID if it is the likeliest so far to reach another node, and returns whether it
 * did. A GID's index says nothing about its kind, so offer them all.
 */
bool port_info_offer_gid(struct port_info *info, const struct in6_addr *gid, uint32_t index);

/* Fills what is still unknown from @port_fd, the port's folder in sysfs. */
void port_info_complete(struct port_info *info, int port_fd, bool wants_gid);

#endif
