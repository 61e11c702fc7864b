/*
 * The handlers of the keys that act on jobs: suspend, resume, extend and set the role. They decide
 * from the snapshot on screen, ask first where a mistake would hurt, and send actions to the
 * backend. The backend checks each action again, because the snapshot may be out of date.
 */
#ifndef KEYS_HOLD_KEYS_H
#define KEYS_HOLD_KEYS_H

#include "console/console.h"

/* s suspends or resumes the whole job of the selected row, or of each tagged row. */
void hold_keys_toggle_job(struct console *console, struct input_event input);
/* S does the same for single processes, without the other ranks of their jobs. */
void hold_keys_toggle_process(struct console *console, struct input_event input);
/* R resumes every job, and asks first if someone else holds one. */
void hold_keys_resume_all(struct console *console, struct input_event input);
/* e restarts the countdown of this console's hold. */
void hold_keys_extend(struct console *console, struct input_event input);
/* o asks for a role, and gives it to the selected or tagged processes. */
void hold_keys_choose_role(struct console *console, struct input_event input);
/* Q quits, and leaves this console's holds in place until their deadlines. */
void hold_keys_leave_and_quit(struct console *console, struct input_event input);

/* Each of these returns a key's label for the key bar, or NULL where the key would do nothing. */
const char *hold_keys_toggle_label(const struct console *console);
const char *hold_keys_resume_all_label(const struct console *console);
const char *hold_keys_extend_label(const struct console *console);
const char *hold_keys_role_label(const struct console *console);

#endif
