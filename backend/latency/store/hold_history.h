/* When offline work was held, so that latency samples can be told apart. For any thread. */
#ifndef LATENCY_STORE_HOLD_HISTORY_H
#define LATENCY_STORE_HOLD_HISTORY_H

#include <stdint.h>

enum span_state {
	SPAN_UNKNOWN,
	SPAN_RUNNING,
	SPAN_HELD
};

struct spans *spans_new(void);
void spans_free(struct spans *spans);

/*
 * The state from @since_ns on, which replaces what was recorded for later times. The start may
 * lie in the past: someone else's hold is noticed only at the next refresh.
 */
void spans_record(struct spans *spans, int64_t since_ns, enum span_state state);

/* SPAN_UNKNOWN unless one known state lasted the whole time. */
enum span_state spans_during(struct spans *spans, int64_t start_ns, int64_t end_ns);

#endif
