/*
 * Traces the held process with ptrace. The driver takes debug calls only from a process's tracer,
 * and a tracer must pass on every signal that the process gets.
 */
#ifndef HELPERS_HOLD_TRACER_H
#define HELPERS_HOLD_TRACER_H

#include "hold/protocol/types.h"
#include "qos/process_id.h"

/* Only one tracer can succeed, which elects the holder. The seizure lasts until the caller exits.
 */
struct hold_outcome tracer_seize(int root_fd, struct process_id process);

/* Passes on a signal that has stopped the process, if any. Returns why the hold must end. */
struct hold_outcome tracer_forward(int root_fd, pid_t pid);

#endif
