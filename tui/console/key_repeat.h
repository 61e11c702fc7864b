/*
 * Tells a key that is held down from one that is pressed again. Terminals send both alike, and the
 * first repeat comes as late as a quick second press would. Only what follows gives it away, so a
 * second press waits a moment, and is dropped if a third is on its heels.
 */
#ifndef CONSOLE_KEY_REPEAT_H
#define CONSOLE_KEY_REPEAT_H

#include <stdbool.h>

#include "qos/clock.h"

#define KEY_REPEAT_LONGEST_DELAY_NS (1100 * NS_PER_MS) /* before a keyboard starts to repeat */
#define KEY_REPEAT_WAIT_NS (160 * NS_PER_MS)	       /* longer than between two repeats */
#define KEY_REPEAT_RELEASE_NS (400 * NS_PER_MS)	       /* allows for a network that stutters */

struct key_repeat {
	int key;
	int64_t last_ns;
	bool is_waiting, is_repeating;
};

/* True if the press counts at once. */
bool key_repeat_press(struct key_repeat *repeat, int key, int64_t now_ns);
/* When the press that waits will count; TIME_NEVER if there is none. */
int64_t key_repeat_due_ns(const struct key_repeat *repeat);
/* Returns the key whose wait is over, once, or else 0. */
int key_repeat_pop_due(struct key_repeat *repeat, int64_t now_ns);

#endif
