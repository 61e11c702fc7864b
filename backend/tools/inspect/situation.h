/* Decides what one process is doing, from its queues at the end of a watch. */
#ifndef TOOLS_INSPECT_SITUATION_H
#define TOOLS_INSPECT_SITUATION_H

#include "qos/inspect.h"

/*
 * Sets `situation` and `blocked_queue` from the other members. A head or a process that has not
 * changed for @still_ms counts as standing still.
 */
void situation_decide(struct inspected_process *inspected, int64_t still_ms, bool is_stopped);

#endif
