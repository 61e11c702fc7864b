/* The key that adds a latency source. */
#ifndef CONSOLE_ADD_SOURCE_H
#define CONSOLE_ADD_SOURCE_H

#include "console/console.h"

void add_source_ask(struct console *console, struct input input);
const char *add_source_label(const struct console *console);

#endif
