/* When offline work was held, so that latency samples can be told apart. For any thread. */
#ifndef LATENCY_STORE_HOLD_HISTORY_H
#define LATENCY_STORE_HOLD_HISTORY_H

#include <stdint.h>

enum offline_state {
	OFFLINE_UNKNOWN,
	OFFLINE_RUNNING,
	OFFLINE_HELD
};

struct hold_history *hold_history_new(void);
void hold_history_free(struct hold_history *hold_history);

/*
 * The state from @since_ns on, which replaces what was recorded for later times. The start may
 * lie in the past: someone else's hold is noticed only at the next refresh.
 */
void hold_history_record(struct hold_history *hold_history, int64_t since_ns,
			 enum offline_state state);

/* OFFLINE_UNKNOWN unless one known state lasted the whole time. */
enum offline_state hold_history_state_during(struct hold_history *hold_history, int64_t start_ns,
					     int64_t end_ns);

#endif
