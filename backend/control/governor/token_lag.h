/* How far the stream of tokens has fallen behind its pace. Zeroed, it is on time. */
#ifndef CONTROL_GOVERNOR_TOKEN_LAG_H
#define CONTROL_GOVERNOR_TOKEN_LAG_H

#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/optional.h"

#define TOKEN_LAG_LATE_NS (20 * NS_PER_MS)
#define TOKEN_LAG_MAX_NS NS_PER_S

struct token_lag {
	int64_t behind_ns;
	bool is_late; /* from TOKEN_LAG_LATE_NS behind until it has caught up */
};

static inline void token_lag_add(struct token_lag *lag, int64_t change_ns)
{
	lag->behind_ns = MIN(MAX(lag->behind_ns + change_ns, 0), TOKEN_LAG_MAX_NS);
	lag->is_late = lag->behind_ns > (lag->is_late ? 0 : TOKEN_LAG_LATE_NS);
}

#endif
