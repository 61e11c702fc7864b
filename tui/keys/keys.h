/* The table of keys. It feeds the dispatch, the key bar and the help screen. */
#ifndef KEYS_KEYS_H
#define KEYS_KEYS_H

#include "console/console.h"

enum binding_flag {
	BINDING_NO_REPEAT = 1 << 0,	  /* ignores auto-repeat */
	BINDING_BEFORE_SNAPSHOT = 1 << 1, /* works before the first snapshot */
};

struct key_binding {
	int codes[4];
	const char *names; /* the key bar shows the first word */
	const char *help;
	void (*run)(struct console *console, struct input_event input);
	/* What the key bar calls it at present; NULL leaves it out. */
	const char *(*label)(const struct console *console);
	int priority; /* on a narrow key bar, the lowest goes first */
	unsigned flags;
};

#define KEYS_TOP_PRIORITY 9

extern const struct key_binding keys[];
extern const size_t key_binding_count;

/* NULL if it does nothing. */
const struct key_binding *keys_find(int code);

#endif
