/* What the operator did at the terminal. */
#ifndef WIDGETS_INPUT_H
#define WIDGETS_INPUT_H

#include <stdbool.h>

/* A character is its code point; the other keys come after Unicode's last. */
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
	int x, y; /* of a click */
	bool pasted;
};

#endif
