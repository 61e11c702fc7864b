/* The table of keys. It feeds the dispatch, the key bar and the help screen. */
#ifndef KEYS_KEYS_H
#define KEYS_KEYS_H

#include "console/console.h"

enum key_flag {
	KEY_ONCE = 1 << 0,     /* ignores auto-repeat */
	KEY_ANY_TIME = 1 << 1, /* works before the first snapshot */
};

struct key {
	int codes[4];
	const char *names; /* the key bar shows the first word */
	const char *help;
	void (*run)(struct console *console, struct input input);
	/* What the key bar calls it at present; NULL leaves it out. */
	const char *(*label)(const struct console *console);
	int priority; /* on a narrow key bar, the lowest goes first */
	unsigned flags;
};

#define KEYS_TOP_PRIORITY 9

extern const struct key keys[];
extern const size_t key_count;

/* NULL if it does nothing. */
const struct key *keys_find(int code);

#endif
