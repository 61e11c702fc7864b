/*
 * The `rdma-probe` command, which checks an RDMA path by echoing verified messages over it, on one
 * port or between two nodes.
 */
#ifndef QOS_PROBE_H
#define QOS_PROBE_H

#include "qos/error.h"
#include "qos/settings.h"

#define PROBE_MAX_QPS 16
#define PROBE_MIN_BYTES 8
#define PROBE_MAX_BYTES 4096
#define PROBE_MAX_ROUND_TRIPS 1000000

/*
 * Replaces this process with gputop-qos-verbs, which probes and prints. It returns only if that
 * fails.
 */
void probe_exec_helper(const struct settings *settings, struct error *error);

#endif
