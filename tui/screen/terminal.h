/* The only user of curses. There is one terminal. */
#ifndef SCREEN_TERMINAL_H
#define SCREEN_TERMINAL_H

#include "widgets/canvas.h"
#include "widgets/input.h"

/* Returns the descriptor that keys come from, or -1 and why there can be no screen. */
int terminal_find(struct error *error);
/* Takes over the screen. */
bool terminal_open(int input_fd, struct error *error);
void terminal_close(void);

/* Gives the screen back to the shell, until the next terminal_measure(). */
void terminal_leave(void);
void terminal_measure(int *width, int *height);
void terminal_show(const struct canvas *canvas, bool repaints);

/* Never waits. False once there is nothing more. */
bool terminal_read(struct input_event *input);

#endif
