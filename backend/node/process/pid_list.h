/*
 * A minimal snapshot source that lists the pids of the GPU processes, and nothing else of them. It
 * takes no lock of the driver's, so it works while a GPU hangs. The command `resume` uses it in
 * place of the KFD source. If a process may be missing, the source is unavailable, and the snapshot
 * still has the others.
 */
#ifndef NODE_PROCESS_PID_LIST_H
#define NODE_PROCESS_PID_LIST_H

#include "snapshot/source.h"

/* This is the source's name in a snapshot's JSON. */
#define PID_LIST_SOURCE "roster"

struct source *pid_list_source_open(const struct source_context *context);

#endif
