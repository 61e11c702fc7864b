/* The two modes of gputop-qos-verbs, between which main() chooses. Each returns the exit status. */
#ifndef HELPERS_VERBS_MODES_H
#define HELPERS_VERBS_MODES_H

#include "tools/rdma_probe/probe_args.h"

/* Sends the parent one message for each RDMA port (node/rdma/verbs_client.h). */
int ports_mode_run(void);
/* Runs `rdma-probe` with the options that gputop-qos passed on, and prints the report. */
int probe_mode_run(char *const arguments[PROBE_ARG_COUNT]);

#endif
