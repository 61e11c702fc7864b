/* The governor's key, and its status in words. */
#ifndef CONSOLE_GOVERNING_H
#define CONSOLE_GOVERNING_H

#include "console/console.h"
#include "tables/words.h"

/* NULL unless a governor is on, in this console or elsewhere on the node. */
const struct governor_status *governing_status(const struct snapshot *snapshot);

void governing_toggle(struct console *console, struct input input);
const char *governing_label(const struct console *console);

/* "41207 python train.py: kept 31%", or why it is not governed. */
struct phrase governing_describe_job(const struct governed_job *job);

#endif
