/*
 * The holder's check that a SUSPEND will not crash the kernel, or leave some of the job's queues
 * running. node/kfd/suspend_guard.h has the rules. This keeps one guard for the holder's life, so
 * every call must pass the same arguments, and @root_fd must stay open.
 */
#ifndef HELPERS_HOLD_SUSPEND_HAZARDS_H
#define HELPERS_HOLD_SUSPEND_HAZARDS_H

#include <sys/types.h>

#include "hold/protocol/types.h"

/*
 * Returns HOLD_OK, or why the job must not be suspended. Call it before the first SUSPEND, and
 * before any SUSPEND after the job's queues have changed. It may extend the watchdog.
 */
struct hold_outcome suspend_hazards_check(int root_fd, pid_t pid);

#endif
