/* How long jobs were governed and held: in all, and with the older past fading. Zeroed is empty. */
#ifndef CONTROL_GOVERNOR_HELD_TIME_H
#define CONTROL_GOVERNOR_HELD_TIME_H

#include "qos/optional.h"

struct held_time {
	int64_t governed_ns, held_ns;
	double recent_governed_ns, recent_held_ns;
};

void held_time_add(struct held_time *meter, int64_t span_ns, bool is_held);
/* Lets @span_ns pass, and returns the factor by which the past has faded. */
double held_time_decay(struct held_time *meter, int64_t span_ns);

struct opt_real held_time_kept_percent(const struct held_time *meter);

#endif
