/*
 * The only code that uses curses. It copies a canvas to the terminal, and turns the terminal's
 * bytes into struct input_event. Its state is static, and only the main thread may call it.
 */
#ifndef SCREEN_TERMINAL_H
#define SCREEN_TERMINAL_H

#include "widgets/canvas.h"
#include "widgets/input.h"

/*
 * Returns a descriptor to read keys from. If no screen can be drawn, it returns -1 and sets @error.
 */
int terminal_find(struct error *error);
/* Starts curses on stdout, and takes over @input_fd. */
bool terminal_open(int input_fd, struct error *error);
/* Restores the terminal and ends curses. */
void terminal_close(void);

/* Gives the terminal back to the shell, for Ctrl-Z, until the next terminal_measure(). */
void terminal_leave(void);
/* Gets the terminal's size. After terminal_leave(), it first takes the terminal over again. */
void terminal_measure(int *width, int *height);
/* Shows @canvas. Only the cells that changed are sent, unless @repaints is set. */
void terminal_show(const struct canvas *canvas, bool repaints);

/*
 * Reads one key without waiting, or returns false if there is none. An unknown key has the code 0.
 */
bool terminal_read(struct input_event *input);

#endif
