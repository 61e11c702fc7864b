/*
 * Plays a recording (--replay) in the console: fetches the snapshots that are due from the player,
 * and handles the keys that pause and seek. On a live node those keys only say what they are for.
 */
#ifndef KEYS_REPLAY_KEYS_H
#define KEYS_REPLAY_KEYS_H

#include "console/console.h"

/* Passes the snapshots that are due to the console. After a seek, it first clears the history. */
void replay_advance(struct console *console);

/* These are the handlers of the keys. keys.c has the help text of each. */
void replay_pause(struct console *console, struct input_event input);
void replay_step(struct console *console, struct input_event input);
void replay_skip(struct console *console, struct input_event input);
void replay_next_event(struct console *console, struct input_event input);
void replay_go_to(struct console *console, struct input_event input);

/* Each of these returns a key's label for the key bar, or NULL where the key would do nothing. */
const char *replay_pause_label(const struct console *console);
const char *replay_step_label(const struct console *console);
const char *replay_skip_label(const struct console *console);
const char *replay_next_event_label(const struct console *console);
const char *replay_go_to_label(const struct console *console);

/*
 * Writes the header's text, such as " REPLAY 0:12/1:00:00 paused ", into @buffer, and returns that.
 */
const char *replay_format_position(const struct console *console, char *buffer, size_t size);

#endif
