/*
 * Adds up how long jobs were governed, and for how much of that they were suspended. Beside the
 * totals it keeps sums in which the older past decays, for the figure "offline work kept".
 */
#ifndef CONTROL_GOVERNOR_HELD_TIME_H
#define CONTROL_GOVERNOR_HELD_TIME_H

#include "qos/optional.h"

/* A zeroed one is empty. */
struct held_time {
	int64_t governed_ns, held_ns;
	double recent_governed_ns, recent_held_ns;
};

/* Adds @span_ns of governed time, throughout which the job was suspended or was not. */
void held_time_add(struct held_time *times, int64_t span_ns, bool is_held);
/* Ages the recent sums by @span_ns, and returns the factor by which they shrank. */
double held_time_decay(struct held_time *times, int64_t span_ns);

/* Returns the recent share of the time in which jobs ran. It is unknown if none was governed. */
struct opt_real held_time_kept_percent(const struct held_time *times);

#endif
