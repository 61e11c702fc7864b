/*
 * Chooses and opens the RDMA port on this node that `rdma-probe` uses, and picks its address (GID).
 */
#ifndef HELPERS_VERBS_LOCAL_PORT_H
#define HELPERS_VERBS_LOCAL_PORT_H

#include <infiniband/verbs.h>

#include "helpers/verbs/handshake.h"

/* A zeroed one stands for any port, and is not open. */
struct local_port {
	char name[IBV_SYSFS_NAME_MAX]; /* the device; before opening, empty means any */
	uint8_t port;		       /* counts from 1; before opening, 0 means any */
	struct ibv_context *context;
	struct ibv_port_attr attributes;
	struct opt_int gid_index;
	struct in6_addr gid;
};

/* Restricts the choice to what --device names: NAME, NAME:PORT or NAME/PORT. */
bool local_port_parse_name(struct local_port *local, const char *text, struct error *error);
/*
 * Opens the first active port that fits. With a negative @gid_index it chooses the GID itself: the
 * best RoCE v2 one on Ethernet, and the first on InfiniBand.
 */
bool local_port_open(struct local_port *local, int gid_index, struct error *error);
void local_port_close(struct local_port *local);

static inline bool local_port_is_ethernet(const struct local_port *local)
{
	return local->attributes.link_layer == IBV_LINK_LAYER_ETHERNET;
}

#endif
