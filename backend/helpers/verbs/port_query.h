/* What libibverbs tells of a port. Only gputop-qos-verbs links that. */
#ifndef HELPERS_VERBS_PORT_QUERY_H
#define HELPERS_VERBS_PORT_QUERY_H

#include <infiniband/verbs.h>

#include "node/rdma/port_info.h"

struct port_info port_query(struct ibv_context *context, int port);

#endif
