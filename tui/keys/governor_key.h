/* The governor's key, and its status in words. */
#ifndef KEYS_GOVERNOR_KEY_H
#define KEYS_GOVERNOR_KEY_H

#include "console/console.h"
#include "tables/format.h"

/* NULL unless a governor is on, in this console or elsewhere on the node. */
const struct governor_status *governing_status(const struct snapshot *snapshot);

void governing_toggle(struct console *console, struct input input);
const char *governing_label(const struct console *console);

/* "41207 python train.py: kept 31%", or why it is not governed. */
struct phrase governing_describe_job(const struct governed_job *job);

#endif
