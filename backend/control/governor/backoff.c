#include "control/governor/backoff.h"

#include "qos/memory.h"

#define RETRY_NS (2 * NS_PER_S)
#define FIRST_PAUSE_NS (10 * NS_PER_S)
#define MOST_DOUBLINGS 5
/* One of each direction. */
#define PROOF_TOGGLES 2

int64_t backoff_fail(struct backoff *backoff)
{
	backoff->good_toggles = 0;
	backoff->strikes = MIN(backoff->strikes + 1, BACKOFF_STRIKES + MOST_DOUBLINGS);
	if (backoff->strikes < BACKOFF_STRIKES)
		return RETRY_NS;
	return FIRST_PAUSE_NS << (backoff->strikes - BACKOFF_STRIKES);
}

int64_t backoff_toggle(struct backoff *backoff, int64_t stall_ns)
{
	if (stall_ns <= BACKOFF_SLOW_NS) {
		if (++backoff->good_toggles == PROOF_TOGGLES)
			*backoff = (struct backoff){ 0 };
		return 0;
	}
	int64_t pause_ns = backoff_fail(backoff);

	return backoff->strikes < BACKOFF_STRIKES ? 0 : pause_ns;
}
