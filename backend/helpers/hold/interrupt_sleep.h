/* Makes the system call in which the job's main thread sleeps fail with EINTR. */
#ifndef HELPERS_HOLD_INTERRUPT_SLEEP_H
#define HELPERS_HOLD_INTERRUPT_SLEEP_H

#include "helpers/hold/job_process.h"

/*
 * Traces the main thread for a moment, and changes only a call that a signal handler could have
 * interrupted too. The caller must have extended the watchdog, as a starved thread is slow to stop.
 */
void interrupt_sleep(const struct job_process *job);

#endif
