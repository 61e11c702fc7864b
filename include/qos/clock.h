/*
 * Units of time, and the clock. Code reads the time from a struct clock that it is given, so that
 * tests and benchmarks can supply one that they move by hand.
 */
#ifndef QOS_CLOCK_H
#define QOS_CLOCK_H

#include <stdint.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)
#define MS_PER_S INT64_C(1000)
/* This stands for no deadline, or no limit. */
#define TIME_NEVER INT64_MAX

struct clock {
	int64_t (*now_ns)(const struct clock *clock);  /* monotonic */
	int64_t (*wall_ms)(const struct clock *clock); /* since 1970; for display only */
};

extern const struct clock system_clock;

static inline int64_t clock_now_ns(const struct clock *clock)
{
	return clock->now_ns(clock);
}

static inline int64_t clock_wall_ms(const struct clock *clock)
{
	return clock->wall_ms(clock);
}

/* Returns the time until @deadline_ns for poll(): rounded up, 0 if past, -1 for TIME_NEVER. */
int clock_timeout_ms(const struct clock *clock, int64_t deadline_ns);

#endif
