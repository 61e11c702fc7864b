#include "control/governor/held_time.h"

#include <math.h>

#include "qos/clock.h"

#define MEMORY_NS (15 * NS_PER_S)

void held_time_add(struct held_time *meter, int64_t span_ns, bool is_held)
{
	meter->governed_ns += span_ns;
	meter->recent_governed_ns += (double)span_ns;
	if (!is_held)
		return;
	meter->held_ns += span_ns;
	meter->recent_held_ns += (double)span_ns;
}

double held_time_decay(struct held_time *meter, int64_t span_ns)
{
	double factor = exp(-(double)span_ns / MEMORY_NS);

	meter->recent_governed_ns *= factor;
	meter->recent_held_ns *= factor;
	return factor;
}

struct opt_real held_time_kept_percent(const struct held_time *meter)
{
	if (meter->recent_governed_ns < 1)
		return (struct opt_real){ 0 };
	return known_real(100 * (1 - meter->recent_held_ns / meter->recent_governed_ns));
}
