/* What rarely changes about a port, from libibverbs or from sysfs. */
#ifndef RDMA_PORT_FACTS_H
#define RDMA_PORT_FACTS_H

#include <net/if.h>
#include <netinet/in.h>

#include "qos/optional.h"

/* Text is empty when unknown. */
struct port_facts {
	char link_layer[16];
	struct opt_real rate_gbps;
	struct opt_int mtu_bytes;
	char netdev[IF_NAMESIZE];
	struct in6_addr gid;
	struct opt_int gid_index;
};

/* Asks libibverbs first if @is_live. @port_fd is the port's folder in sysfs. */
struct port_facts port_facts_read(int port_fd, const char *device, int port, bool is_live);

struct ibv_context;
/* What libibverbs alone tells. */
struct port_facts port_facts_query(struct ibv_context *context, int port);

#endif
