/*
 * Lists the GPU processes and nothing else of them. It takes no lock of the driver's, so it
 * answers while a GPU hangs.
 */
#ifndef NODE_PROCESS_PID_LIST_H
#define NODE_PROCESS_PID_LIST_H

#include "snapshot/source.h"

#define PID_LIST_SOURCE "roster"

struct source *pid_list_source_open(const struct source_context *context);

#endif
