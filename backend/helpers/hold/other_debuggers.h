/*
 * Looks for signs that a GPU debugger which is not tracing the job has it in debug mode. Only a
 * driver call can tell for certain, and the driver writes an error to the kernel's log whenever the
 * answer is no. So the holder asks only if there is such a sign.
 */
#ifndef HELPERS_HOLD_OTHER_DEBUGGERS_H
#define HELPERS_HOLD_OTHER_DEBUGGERS_H

#include "helpers/hold/job_process.h"

bool other_debuggers_are_possible(int root_fd, const struct job_process *job);

#endif
