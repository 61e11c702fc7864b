/* The governor's key, and its status in words. */
#ifndef KEYS_GOVERNOR_KEY_H
#define KEYS_GOVERNOR_KEY_H

#include "console/console.h"
#include "tables/format.h"

/* NULL unless a governor is on, in this console or elsewhere on the node. */
const struct governor_status *rows_active_governor(const struct snapshot *snapshot);

void governor_key_toggle(struct console *console, struct input_event input);
const char *governor_key_label(const struct console *console);

/* "41207 python train.py: kept 31%", or why it is not governed. */
struct phrase format_governed_job(const struct governed_job *job);

#endif
