/* Each returns the exit status. */
#ifndef HELPERS_VERBS_MODES_H
#define HELPERS_VERBS_MODES_H

#include "tools/rdma_probe/probe_args.h"

int ports_mode_run(void);
int probe_mode_run(char *const arguments[PROBE_ARG_COUNT]);

#endif
