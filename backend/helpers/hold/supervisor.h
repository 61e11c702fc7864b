/* The holder's parent, which repairs the job when the holder ends with no claimant to do so. */
#ifndef HELPERS_HOLD_SUPERVISOR_H
#define HELPERS_HOLD_SUPERVISOR_H

#include "qos/process_id.h"

/* Returns 0 in a new process, which is to be the holder, or an errno value in the caller. */
int supervisor_start(int root_fd, struct process_id process);

#endif
