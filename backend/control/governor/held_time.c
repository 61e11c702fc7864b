#include "control/governor/held_time.h"

#include <math.h>

#include "qos/clock.h"

/* The recent sums shrink by a factor of e in this time. */
#define DECAY_NS (15 * NS_PER_S)

void held_time_add(struct held_time *times, int64_t span_ns, bool is_held)
{
	times->governed_ns += span_ns;
	times->recent_governed_ns += (double)span_ns;
	if (!is_held)
		return;
	times->held_ns += span_ns;
	times->recent_held_ns += (double)span_ns;
}

double held_time_decay(struct held_time *times, int64_t span_ns)
{
	double factor = exp(-(double)span_ns / DECAY_NS);

	times->recent_governed_ns *= factor;
	times->recent_held_ns *= factor;
	return factor;
}

struct opt_real held_time_kept_percent(const struct held_time *times)
{
	if (times->recent_governed_ns < 1)
		return (struct opt_real){ 0 };
	return known_real(100 * (1 - times->recent_held_ns / times->recent_governed_ns));
}
