/*
 * The handlers of the keys that only change what is shown: moving, folding, filtering, sorting,
 * tagging and changing the view. keys.c binds them to keys, and has the help text of each.
 */
#ifndef KEYS_BROWSE_KEYS_H
#define KEYS_BROWSE_KEYS_H

#include "console/console.h"

void browse_move(struct console *console, struct input_event input);
void browse_fold(struct console *console, struct input_event input);
void browse_enter(struct console *console, struct input_event input);
void browse_back(struct console *console, struct input_event input);
void browse_next_view(struct console *console, struct input_event input);
void browse_filter(struct console *console, struct input_event input);
void browse_sort(struct console *console, struct input_event input);
void browse_tag(struct console *console, struct input_event input);
void browse_next_metric(struct console *console, struct input_event input);
void browse_ports(struct console *console, struct input_event input);
void browse_sources(struct console *console, struct input_event input);
void browse_help(struct console *console, struct input_event input);

/*
 * A view can use this as its `enter` callback, so that Enter folds and unfolds the selected group.
 */
void browse_toggle_group(struct console *console, void *state);

/* Each of these returns a key's label for the key bar, or NULL where the key would do nothing. */
const char *browse_enter_label(const struct console *console);
const char *browse_back_label(const struct console *console);
void browse_open_numbered_view(struct console *console, struct input_event input);
const char *browse_next_view_label(const struct console *console);
const char *browse_filter_label(const struct console *console);
const char *browse_sort_label(const struct console *console);
const char *browse_tag_label(const struct console *console);
const char *browse_next_metric_label(const struct console *console);
const char *browse_ports_label(const struct console *console);
const char *browse_sources_label(const struct console *console);
const char *browse_help_label(const struct console *console);

#endif
