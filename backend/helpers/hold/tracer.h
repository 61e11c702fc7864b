/*
 * Traces the job for the length of a driver call, and no longer.
 *
 * The driver takes some calls only from the thread that traces the job's main thread. But tracing
 * changes how a job gets its signals: a traced thread is woken even by signals that it ignores, and
 * the kernel then gives the next signal to another thread, where Python never runs its handler. A
 * tracer also keeps gdb and strace out.
 *
 * Detaching with ptrace would need the job to stop first, whereas the exit of the tracing thread
 * detaches without stopping it. So whatever may need to trace runs on a short-lived thread.
 */
#ifndef HELPERS_HOLD_TRACER_H
#define HELPERS_HOLD_TRACER_H

#include "helpers/hold/job_process.h"

/*
 * Runs @step on a new thread, and returns once that thread and any tracing have ended. Only one
 * thread of the holder runs at a time, so nothing needs a lock. Returns 0 or an errno value.
 */
int tracer_run(void (*step)(void *context), void *context);

/*
 * Makes the calling thread the tracer of @job, unless it already is. Only a @step may call this,
 * for one job, and it should then return as soon as it can.
 */
struct hold_outcome tracer_seize(const struct job_process *job);

/*
 * Seizes as tracer_seize() does, and makes sure that the main thread keeps its memory until the
 * tracing ends. The driver's ENABLE crashes the kernel if that thread exits during the call.
 */
struct hold_outcome tracer_seize_for_enable(const struct job_process *job);

/* Returns whether the calling thread has seized. */
bool tracer_is_tracing(void);

/* Returns HOLD_PTRACE_DENIED if a seize would be refused for lack of permission. It traces nothing.
 */
struct hold_outcome tracer_check_permission(const struct job_process *job);

#endif
