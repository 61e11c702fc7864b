/* Repeats the repair of a job after its holder has ended, until nothing is left in the way. */
#ifndef HELPERS_HOLD_REPAIR_LOOP_H
#define HELPERS_HOLD_REPAIR_LOOP_H

#include "helpers/hold/job_signals.h"

/*
 * Returns once the job is free, has ended or has a newer holder, which can take as long as another
 * tracer stays. It tells syslog of a repair or a failure, and returns false if that failure may
 * pass, as a lack of memory can. The caller must have started the watchdog, and must exit
 * afterwards.
 */
bool repair_loop_run(int root_fd, struct process_id process, bool holder_failed,
		     struct job_signals *signals);

#endif
