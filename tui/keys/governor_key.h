/* The handler of the g key, which turns the governor on or off, and its label in the key bar. */
#ifndef KEYS_GOVERNOR_KEY_H
#define KEYS_GOVERNOR_KEY_H

#include "console/console.h"

void governor_key_toggle(struct console *console, struct input_event input);
const char *governor_key_label(const struct console *console);

#endif
