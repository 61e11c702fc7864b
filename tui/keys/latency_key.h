/*
 * The handler of the L key, which asks for a URL or file and adds it as a source of latencies, and
 * its label in the key bar.
 */
#ifndef KEYS_LATENCY_KEY_H
#define KEYS_LATENCY_KEY_H

#include "console/console.h"

void latency_key_prompt(struct console *console, struct input_event input);
const char *latency_key_label(const struct console *console);

#endif
