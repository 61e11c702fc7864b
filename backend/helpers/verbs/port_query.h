/* Asks libibverbs about one RDMA port. Both modes of the helper use this. */
#ifndef HELPERS_VERBS_PORT_QUERY_H
#define HELPERS_VERBS_PORT_QUERY_H

#include <infiniband/verbs.h>

#include "node/rdma/port_info.h"

/*
 * Returns the link layer, rate, MTU and best RoCE v2 GID of a port, counting from 1. Whatever
 * cannot be queried is left unknown.
 */
struct port_info port_query(struct ibv_context *context, int port);

#endif
