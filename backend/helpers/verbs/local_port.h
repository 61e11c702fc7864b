/* The RDMA port that a probe uses, and its address. */
#ifndef HELPERS_VERBS_LOCAL_PORT_H
#define HELPERS_VERBS_LOCAL_PORT_H

#include <infiniband/verbs.h>

#include "helpers/verbs/handshake.h"

/* Start with it zeroed. */
struct local_port {
	char name[IBV_SYSFS_NAME_MAX]; /* empty for any, until it is open */
	uint8_t port;		       /* likewise 0 */
	struct ibv_context *context;
	struct ibv_port_attr attributes;
	struct opt_int gid_index;
	struct in6_addr gid;
};

/* NAME, NAME:PORT or NAME/PORT. */
bool local_port_parse_name(struct local_port *local, const char *text, struct error *error);
/* Takes the first active port that fits. A negative @gid_index chooses the GID by its type. */
bool local_port_open(struct local_port *local, int gid_index, struct error *error);
void local_port_close(struct local_port *local);

static inline bool local_port_is_ethernet(const struct local_port *local)
{
	return local->attributes.link_layer == IBV_LINK_LAYER_ETHERNET;
}

#endif
