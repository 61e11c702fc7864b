/* The key that adds a latency source. */
#ifndef KEYS_LATENCY_KEY_H
#define KEYS_LATENCY_KEY_H

#include "console/console.h"

void add_source_ask(struct console *console, struct input input);
const char *add_source_label(const struct console *console);

#endif
