/*
 * A clock that stands still until the test changes now_ns. Pass &manual.clock to the code under
 * test. It is all in this header, so that programs outside tests/unit can use it too.
 */
#ifndef SUPPORT_MANUAL_CLOCK_H
#define SUPPORT_MANUAL_CLOCK_H

#include <stdatomic.h>

#include "qos/clock.h"
#include "qos/memory.h"

/* This is the calendar time when now_ns is 0. */
#define MANUAL_CLOCK_EPOCH_MS INT64_C(1700000000000)

struct manual_clock {
	struct clock clock;
	_Atomic int64_t now_ns;
};

static inline int64_t manual_clock_now_ns(const struct clock *clock)
{
	return CONTAINER_OF(clock, struct manual_clock, clock)->now_ns;
}

static inline int64_t manual_clock_wall_ms(const struct clock *clock)
{
	return MANUAL_CLOCK_EPOCH_MS + manual_clock_now_ns(clock) / NS_PER_MS;
}

static inline void manual_clock_init(struct manual_clock *manual, int64_t now_ns)
{
	manual->clock = (struct clock){ manual_clock_now_ns, manual_clock_wall_ms };
	atomic_init(&manual->now_ns, now_ns);
}

#endif
