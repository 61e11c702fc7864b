/*
 * The table of key bindings. Key dispatch, the key bar and the Help view all work from it. The
 * handlers are in the other files of this folder, and run on the main thread.
 */
#ifndef KEYS_KEYS_H
#define KEYS_KEYS_H

#include "console/console.h"

enum binding_flag {
	BINDING_NO_REPEAT = 1 << 0,	  /* holding the key down acts only once */
	BINDING_BEFORE_SNAPSHOT = 1 << 1, /* it works before the first snapshot has come */
};

struct key_binding {
	int codes[6];	   /* characters or INPUT_* codes; unused ones are 0 */
	const char *names; /* as the help shows them; the key bar shows the first word */
	const char *help;
	void (*run)(struct console *console, struct input_event input);
	/*
	 * Returns the key's current label in the key bar. NULL, or no function, leaves the key out.
	 */
	const char *(*label)(const struct console *console);
	int priority; /* on a narrow key bar, the lowest is dropped first */
	unsigned flags;
};

#define KEYS_TOP_PRIORITY 9

extern const struct key_binding keys[];
extern const size_t key_binding_count;

/* Returns the binding for a key's code, or NULL if there is none. */
const struct key_binding *keys_find(int code);

#endif
