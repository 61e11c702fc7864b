#include "control/governor/escapes.h"

/* Two are ordinary: a scheduler's warning, and then its request to end. */
#define ALARM_COUNT 3
/* A job that escapes by a signal less often than this is governed for most of the time. */
#define QUIET_NS (900 * NS_PER_S)

static int64_t count_run(const struct escapes *escapes, int64_t now_ns)
{
	return now_ns - escapes->last_ns < QUIET_NS ? escapes->count : 0;
}

void escapes_add(struct escapes *escapes, int64_t now_ns)
{
	*escapes = (struct escapes){ count_run(escapes, now_ns) + 1, now_ns };
}

bool escapes_are_repeated(const struct escapes *escapes, int64_t now_ns)
{
	return count_run(escapes, now_ns) >= ALARM_COUNT;
}
