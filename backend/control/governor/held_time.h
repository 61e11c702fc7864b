/* How long jobs were governed and held: in all, and with the older past fading. Zeroed is empty. */
#ifndef CONTROL_GOVERNOR_HELD_TIME_H
#define CONTROL_GOVERNOR_HELD_TIME_H

#include "qos/optional.h"

struct meter {
	int64_t governed_ns, held_ns;
	double recent_governed_ns, recent_held_ns;
};

void meter_add(struct meter *meter, int64_t span_ns, bool is_held);
/* Lets @span_ns pass, and returns the factor by which the past has faded. */
double meter_fade(struct meter *meter, int64_t span_ns);

struct opt_real meter_kept_percent(const struct meter *meter);

#endif
