#ifndef SCREEN_SCREEN_H
#define SCREEN_SCREEN_H

#include "console/console.h"
#include "views/views.h"

/* Comes before each of the next two. */
void screen_advance(struct console *console, int64_t now_ns);
void screen_handle_input(struct console *console, struct input_event input);
/* When screen_advance() next has something to do. */
int64_t screen_due_ns(const struct console *console);
/* On a blank canvas. */
void screen_draw(struct console *console, struct canvas *canvas);

#endif
