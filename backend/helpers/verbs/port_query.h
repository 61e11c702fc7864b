/* What libibverbs tells of a port. Only gputop-qos-verbs links that. */
#ifndef RDMA_PORT_QUERY_H
#define RDMA_PORT_QUERY_H

#include <infiniband/verbs.h>

#include "rdma/port_facts.h"

struct port_facts port_query(struct ibv_context *context, int port);

#endif
