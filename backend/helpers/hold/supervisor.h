/*
 * The holder's parent process, gputop-qos-mend. It sleeps until the holder ends and then has the
 * job repaired, because by then the claimant may be dead, stopped or long gone.
 */
#ifndef HELPERS_HOLD_SUPERVISOR_H
#define HELPERS_HOLD_SUPERVISOR_H

#include "helpers/hold/job_signals.h"

/*
 * Forks. The child returns 0 and goes on as the holder, and the parent never returns. If the fork
 * fails, this returns an errno value. The holder must exit with STATUS_REFUSED if it never
 * attached, and with STATUS_FAILED if it was taken over, since its lock file may have been removed.
 */
int supervisor_start(int root_fd, struct process_id process, struct job_signals *signals);

/*
 * A holder calls this before it exits. It starts a second supervisor if the first has died, and
 * also if the job is known to need a repair, since the first may be stopped or about to be killed.
 */
void supervisor_start_second_if_needed(struct process_id process, bool was_taken_over);

/* Returns the supervisor's pid to the holder, or 0 once the supervisor has died. */
pid_t supervisor_pid(void);

#endif
