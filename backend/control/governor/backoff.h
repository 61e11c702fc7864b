/* When to try a job again after toggles that failed or were slow. Zeroed, all is well. */
#ifndef CONTROL_GOVERNOR_BACKOFF_H
#define CONTROL_GOVERNOR_BACKOFF_H

#include <stdbool.h>

#include "qos/clock.h"

#define BACKOFF_SLOW_NS (100 * NS_PER_MS)
#define BACKOFF_STRIKES 3

struct backoff {
	int strikes, good_toggles;
};

/* Returns how long to leave the job alone. */
int64_t backoff_fail(struct backoff *backoff);
/* Likewise after a toggle that stalled the GPU for @stall_ns; 0 to go on. */
int64_t backoff_toggle(struct backoff *backoff, int64_t stall_ns);

#endif
