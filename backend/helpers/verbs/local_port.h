/* The RDMA port that a probe uses, and its address. */
#ifndef HELPERS_VERBS_LOCAL_PORT_H
#define HELPERS_VERBS_LOCAL_PORT_H

#include <infiniband/verbs.h>

#include "helpers/verbs/handshake.h"

/* Start with it zeroed. */
struct adapter {
	char name[IBV_SYSFS_NAME_MAX]; /* empty for any, until it is open */
	uint8_t port;		       /* likewise 0 */
	struct ibv_context *context;
	struct ibv_port_attr attributes;
	struct opt_int gid_index;
	struct in6_addr gid;
};

/* NAME, NAME:PORT or NAME/PORT. */
bool adapter_parse_name(struct adapter *adapter, const char *text, struct error *error);
/* Takes the first active port that fits. A negative @gid_index chooses the GID by its type. */
bool adapter_open(struct adapter *adapter, int gid_index, struct error *error);
void adapter_close(struct adapter *adapter);

static inline bool adapter_is_ethernet(const struct adapter *adapter)
{
	return adapter->attributes.link_layer == IBV_LINK_LAYER_ETHERNET;
}

#endif
