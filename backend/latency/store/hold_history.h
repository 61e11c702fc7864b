/*
 * Remembers when offline work was held and when it was running, so that the service's latency can
 * be shown for each state apart. The hold tracker in control/ writes it, and each series
 * (series.h) looks up its samples in it. Any thread may call these functions.
 */
#ifndef LATENCY_STORE_HOLD_HISTORY_H
#define LATENCY_STORE_HOLD_HISTORY_H

#include <stdint.h>

enum offline_state {
	OFFLINE_UNKNOWN, /* as while a toggle is under way */
	OFFLINE_RUNNING,
	OFFLINE_HELD
};

struct hold_history *hold_history_new(void);
/* Accepts NULL. */
void hold_history_free(struct hold_history *history);

/*
 * Records the state from @since_ns on, in place of what was recorded for later times. @since_ns
 * may lie in the past, because another program's hold is noticed only at the next refresh.
 */
void hold_history_record(struct hold_history *history, int64_t since_ns, enum offline_state state);

/* Returns the state that lasted from @start_ns to @end_ns, or OFFLINE_UNKNOWN if it changed. */
enum offline_state hold_history_state_during(struct hold_history *history, int64_t start_ns,
					     int64_t end_ns);

#endif
