/*
 * The watchdog. The kernel resumes the job when its holder dies, but not while the holder is
 * stopped or stuck, so a timer kills a holder that fails to come back and re-arm it.
 */
#ifndef HELPERS_HOLD_WATCHDOG_H
#define HELPERS_HOLD_WATCHDOG_H

/* Creates the timer and arms it. Returns 0 or an errno value. */
int watchdog_start(void);
/* Gives the holder 2 s more. */
void watchdog_renew(void);
/* Gives it 12 s, for a slow step such as a preemption, which the driver lets take 9 s. */
void watchdog_extend(void);

#endif
