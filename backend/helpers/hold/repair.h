/*
 * Frees a job that a dead holder left stuck. There are three ways for that to happen:
 *
 * - Another debugger's ENABLE made it the owner of the debug session, even though it failed. The
 *   holder's death then resumes nothing.
 * - The holder was killed inside ENABLE, before it had acknowledged the runtime's shutdown.
 * - A failed preemption did not wake a thread that is destroying a queue.
 */
#ifndef HELPERS_HOLD_REPAIR_H
#define HELPERS_HOLD_REPAIR_H

#include "hold/protocol/types.h"
#include "qos/process_id.h"

/*
 * Sets *@repaired if the job was stuck and has been freed. It checks for the first case only if a
 * holder has left its lock file behind, or if @holder_failed: it died or was taken over. That
 * check needs tracing, so it returns HOLD_TRACED or HOLD_TAKEN_OVER while another tracer is there,
 * and HOLD_HAS_HOLDER if a newer holder has the job. No other process is touched. The caller must
 * exit afterwards.
 */
struct hold_outcome repair_process(int root_fd, struct process_id process, bool holder_failed,
				   bool *repaired);

#endif
