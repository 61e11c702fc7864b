/*
 * Counts how often a job gets out of its claim in one way: by a signal that ends holds, or by being
 * traced. The governor must let go each time, so a job that does it regularly is hardly governed,
 * and the operator has to be told.
 */
#ifndef CONTROL_GOVERNOR_ESCAPES_H
#define CONTROL_GOVERNOR_ESCAPES_H

#include <stdbool.h>

#include "qos/clock.h"

/* A zeroed one has no escapes. */
struct escapes {
	int64_t count; /* in the latest run, which a long enough time without one ends */
	int64_t last_ns;
};

void escapes_add(struct escapes *escapes, int64_t now_ns);
/* Returns whether the run is still going on, and is long enough for an alarm. */
bool escapes_are_repeated(const struct escapes *escapes, int64_t now_ns);

#endif
