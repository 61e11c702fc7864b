/* The keys that act on jobs. They go by what is on screen; the backend checks again. */
#ifndef KEYS_HOLD_KEYS_H
#define KEYS_HOLD_KEYS_H

#include "console/console.h"

void hold_keys_toggle_job(struct console *console, struct input_event input);
void hold_keys_toggle_process(struct console *console, struct input_event input);
void hold_keys_resume_all(struct console *console, struct input_event input);
void hold_keys_extend(struct console *console, struct input_event input);
void hold_keys_choose_role(struct console *console, struct input_event input);
void hold_keys_leave_and_quit(struct console *console, struct input_event input);

/* For the key bar; NULL where the key would do nothing. */
const char *hold_keys_toggle_label(const struct console *console);
const char *hold_keys_resume_all_label(const struct console *console);
const char *hold_keys_extend_label(const struct console *console);
const char *hold_keys_role_label(const struct console *console);

#endif
