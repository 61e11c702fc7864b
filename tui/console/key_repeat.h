/*
 * Distinguishes a key that is held down from one that is pressed twice, so that holding s does not
 * suspend and resume a job over and over. A terminal sends the same bytes for both, and the first
 * auto-repeat comes about as late as a quick second press. So a second press is delayed for a
 * moment, and is dropped if a third follows within that moment.
 */
#ifndef CONSOLE_KEY_REPEAT_H
#define CONSOLE_KEY_REPEAT_H

#include <stdbool.h>

#include "qos/clock.h"

/* No keyboard waits longer than this before it starts to repeat, so a later press is a new one. */
#define KEY_REPEAT_LONGEST_DELAY_NS (1100 * NS_PER_MS)
/* A second press is delayed by this, which is longer than the time between two auto-repeats. */
#define KEY_REPEAT_WAIT_NS (160 * NS_PER_MS)
/* A repeating key counts as released after this much silence, which allows for a slow network. */
#define KEY_REPEAT_RELEASE_NS (400 * NS_PER_MS)

struct key_repeat {
	int key;
	int64_t last_ns;
	bool is_waiting;   /* a second press is being delayed */
	bool is_repeating; /* the key is being held down */
};

/* Notes a press, and returns true if it should act at once. */
bool key_repeat_press(struct key_repeat *repeat, int key, int64_t now_ns);
/* Returns when the delayed press should act, or TIME_NEVER if there is none. */
int64_t key_repeat_due_ns(const struct key_repeat *repeat);
/* Returns the key of a delayed press whose time has come, only once, and else 0. */
int key_repeat_pop_due(struct key_repeat *repeat, int64_t now_ns);

#endif
