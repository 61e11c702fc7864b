/*
 * A key press or a mouse action, in a form that does not depend on curses. screen/terminal.c
 * produces these, and the key bindings and prompts consume them.
 */
#ifndef WIDGETS_INPUT_H
#define WIDGETS_INPUT_H

#include <stdbool.h>

/* A character's code is its Unicode code point. The other keys are numbered after the last one. */
enum {
	INPUT_TAB = '\t',
	INPUT_ENTER = '\n',
	INPUT_CONTROL_L = 12,
	INPUT_CONTROL_U = 21,
	INPUT_ESCAPE = 27,
	INPUT_BACKSPACE = 127,
	INPUT_UP = 0x110000,
	INPUT_DOWN,
	INPUT_LEFT,
	INPUT_RIGHT,
	INPUT_PAGE_UP,
	INPUT_PAGE_DOWN,
	INPUT_HOME,
	INPUT_END,
	INPUT_BACK_TAB,
	INPUT_F1,
	INPUT_F3,
	INPUT_F6,
	INPUT_F10,
	INPUT_CLICK,
	INPUT_WHEEL_UP,
	INPUT_WHEEL_DOWN,
};

struct input_event {
	int key;
	int x, y;    /* the cell that was clicked */
	bool pasted; /* it came from a paste, so it must not run a key's command */
};

#endif
