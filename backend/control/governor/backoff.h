/*
 * Decides how long the governor leaves a job alone after failures. Each failed claim or slow toggle
 * (one suspend or resume) is a strike against the job. Strikes are forgotten after two good toggles
 * in a row.
 */
#ifndef CONTROL_GOVERNOR_BACKOFF_H
#define CONTROL_GOVERNOR_BACKOFF_H

#include <stdbool.h>

#include "qos/clock.h"

/* A toggle that stalls the GPU for longer than this is a strike. */
#define BACKOFF_SLOW_NS (100 * NS_PER_MS)
/* From this many strikes on, the pauses are long and raise an alarm. */
#define BACKOFF_STRIKES 3

/* A zeroed one has no strikes. */
struct backoff {
	int strikes, good_toggles;
};

/* Counts a failure, and returns how long to leave the job alone. */
int64_t backoff_fail(struct backoff *backoff);
/* Counts a toggle that stalled the GPU for @stall_ns. Returns the pause that is due, or 0. */
int64_t backoff_toggle(struct backoff *backoff, int64_t stall_ns);

#endif
