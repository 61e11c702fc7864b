/*
 * Tracks how far the service's tokens have fallen behind their target pace. Offline work is
 * suspended once they are late, and resumed only when they have fully caught up, so that the
 * decision does not flip at every token. docs/governor.md gives the formula and an example.
 */
#ifndef CONTROL_GOVERNOR_TOKEN_LAG_H
#define CONTROL_GOVERNOR_TOKEN_LAG_H

#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/optional.h"

/* Tokens are late once they are more than this far behind. */
#define TOKEN_LAG_LATE_NS (20 * NS_PER_MS)
/* The lag is capped, so that one long stall does not keep offline work suspended for long after. */
#define TOKEN_LAG_MAX_NS NS_PER_S

/* A zeroed one is on time. */
struct token_lag {
	int64_t behind_ns;
	bool is_late; /* from TOKEN_LAG_LATE_NS behind until it has caught up */
};

/* Adds @change_ns, which is negative when the tokens are catching up. */
static inline void token_lag_add(struct token_lag *lag, int64_t change_ns)
{
	lag->behind_ns = MIN(MAX(lag->behind_ns + change_ns, 0), TOKEN_LAG_MAX_NS);
	lag->is_late = lag->behind_ns > (lag->is_late ? 0 : TOKEN_LAG_LATE_NS);
}

#endif
