/* Being a process's tracer, as the driver demands, while disturbing it as little as can be. */
#ifndef HELPERS_HOLD_TRACER_H
#define HELPERS_HOLD_TRACER_H

#include "hold/protocol/types.h"
#include "qos/process_id.h"

/* Only one tracer can succeed, which elects the holder. The seizure lasts until the caller exits.
 */
struct hold_outcome tracer_seize(int root_fd, struct process_id process);

/* Passes on a signal that has stopped the process, if any. Not HOLD_OK if the hold must end. */
struct hold_outcome tracer_forward(int root_fd, pid_t pid);

#endif
