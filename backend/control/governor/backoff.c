#include "control/governor/backoff.h"

#include "qos/memory.h"

/* A failure with fewer than BACKOFF_STRIKES strikes is tried again after this long. */
#define RETRY_NS (2 * NS_PER_S)
/*
 * At BACKOFF_STRIKES strikes the pause is this long. Each further strike doubles it, up to 320 s.
 */
#define FIRST_PAUSE_NS (10 * NS_PER_S)
#define MAX_DOUBLINGS 5
/* Two toggles in a row are a suspend and a resume, which shows that both work. */
#define GOOD_TOGGLES_TO_RESET 2

int64_t backoff_fail(struct backoff *backoff)
{
	backoff->good_toggles = 0;
	backoff->strikes = MIN(backoff->strikes + 1, BACKOFF_STRIKES + MAX_DOUBLINGS);
	if (backoff->strikes < BACKOFF_STRIKES)
		return RETRY_NS;
	return FIRST_PAUSE_NS << (backoff->strikes - BACKOFF_STRIKES);
}

int64_t backoff_toggle(struct backoff *backoff, int64_t stall_ns)
{
	if (stall_ns <= BACKOFF_SLOW_NS) {
		if (++backoff->good_toggles == GOOD_TOGGLES_TO_RESET)
			*backoff = (struct backoff){ 0 };
		return 0;
	}
	int64_t pause_ns = backoff_fail(backoff);

	return backoff->strikes < BACKOFF_STRIKES ? 0 : pause_ns;
}
