/*
 * Drives the console: passes it the time and the keys, and draws it on a canvas. This is the top of
 * the interactive code, short of the terminal itself. session.c calls it from the poll loop on the
 * main thread, and tests call it directly.
 */
#ifndef SCREEN_SCREEN_H
#define SCREEN_SCREEN_H

#include "console/console.h"
#include "views/views.h"

/*
 * Sets the console's time. This plays a recording on, and runs a delayed key press that is due.
 * Call it before screen_handle_input() and console_set_snapshot().
 */
void screen_advance(struct console *console, int64_t now_ns);
/* Passes a key or a click to the open prompt, or else to the key's handler. */
void screen_handle_input(struct console *console, struct input_event input);
/* Returns when screen_advance() next has something to do, as the timeout for poll(). */
int64_t screen_due_ns(const struct console *console);
/* Draws the view that is on screen. @canvas must be blank. */
void screen_draw(struct console *console, struct canvas *canvas);

#endif
