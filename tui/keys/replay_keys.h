/* The keys that steer a recording. Without one, they say so. */
#ifndef KEYS_REPLAY_KEYS_H
#define KEYS_REPLAY_KEYS_H

#include "console/console.h"

/* Shows the snapshots that are due. */
void replay_advance(struct console *console);

void replay_pause(struct console *console, struct input_event input);
void replay_step(struct console *console, struct input_event input);
void replay_skip(struct console *console, struct input_event input);
void replay_next_event(struct console *console, struct input_event input);
void replay_go_to(struct console *console, struct input_event input);

const char *replay_pause_label(const struct console *console);
const char *replay_step_label(const struct console *console);
const char *replay_skip_label(const struct console *console);
const char *replay_next_event_label(const struct console *console);
const char *replay_go_to_label(const struct console *console);

/* " REPLAY 0:12/1:00:00 paused " */
const char *replay_format_position(const struct console *console, char *buffer, size_t size);

#endif
