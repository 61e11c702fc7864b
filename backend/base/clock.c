/* The system clock, and timeouts for poll(): see qos/clock.h. */
#include "qos/clock.h"

#include <limits.h>
#include <time.h>

#include "qos/memory.h"

static int64_t read_ns(clockid_t id)
{
	struct timespec now;

	clock_gettime(id, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static int64_t system_now_ns(const struct clock *clock)
{
	(void)clock;
	return read_ns(CLOCK_MONOTONIC);
}

static int64_t system_wall_ms(const struct clock *clock)
{
	(void)clock;
	return read_ns(CLOCK_REALTIME) / NS_PER_MS;
}

const struct clock system_clock = { system_now_ns, system_wall_ms };

int clock_timeout_ms(const struct clock *clock, int64_t deadline_ns)
{
	if (deadline_ns == TIME_NEVER)
		return -1;
	int64_t left_ns = deadline_ns - clock_now_ns(clock);

	return left_ns <= 0 ? 0 : (int)MIN((left_ns - 1) / NS_PER_MS + 1, INT_MAX);
}
