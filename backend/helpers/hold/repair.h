/*
 * Frees a job that a dead holder left stuck. A holder that is killed inside ENABLE has not
 * acknowledged the runtime's shutdown, and a failed preemption does not wake a thread that is
 * destroying a queue. Either thread would sleep for ever.
 */
#ifndef HELPERS_HOLD_REPAIR_H
#define HELPERS_HOLD_REPAIR_H

#include "hold/protocol/types.h"
#include "qos/process_id.h"

/*
 * Frees the threads that a dead holder left asleep in the driver, and sets *repaired if there were
 * any. Touches no other process or thread. The caller must exit afterwards.
 */
struct hold_outcome repair_process(int root_fd, struct process_id process, bool *repaired);

#endif
