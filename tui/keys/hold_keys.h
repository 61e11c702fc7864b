/* The keys that act on jobs. They go by what is on screen; the backend checks again. */
#ifndef KEYS_HOLD_KEYS_H
#define KEYS_HOLD_KEYS_H

#include "console/console.h"

void holds_toggle_job(struct console *console, struct input input);
void holds_toggle_process(struct console *console, struct input input);
void holds_resume_all(struct console *console, struct input input);
void holds_extend(struct console *console, struct input input);
void holds_choose_role(struct console *console, struct input input);
void holds_leave_and_quit(struct console *console, struct input input);

/* For the key bar; NULL where the key would do nothing. */
const char *holds_toggle_label(const struct console *console);
const char *holds_resume_all_label(const struct console *console);
const char *holds_extend_label(const struct console *console);
const char *holds_role_label(const struct console *console);

bool holds_are_allowed(const struct console *console);
/* The same, but it says why not. */
bool holds_may_act(struct console *console);

#endif
