/* The key that adds a latency source. */
#ifndef KEYS_LATENCY_KEY_H
#define KEYS_LATENCY_KEY_H

#include "console/console.h"

void latency_key_prompt(struct console *console, struct input_event input);
const char *latency_key_label(const struct console *console);

#endif
