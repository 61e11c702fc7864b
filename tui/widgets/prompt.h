/* A question in place of the key bar. While it is open it takes every key. */
#ifndef WIDGETS_PROMPT_H
#define WIDGETS_PROMPT_H

#include "widgets/canvas.h"
#include "widgets/column.h"
#include "widgets/input.h"

enum prompt_kind {
	PROMPT_CLOSED,
	PROMPT_CONFIRM, /* only y agrees */
	PROMPT_TEXT,
	PROMPT_CHOICE,
};

enum prompt_outcome {
	PROMPT_WAITING,
	PROMPT_EDITED,
	PROMPT_ACCEPTED,
	PROMPT_CANCELLED,
};

struct prompt {
	enum prompt_kind kind;
	char question[512];
	char text[1024];
	const char *choices[COLUMN_MAX];
	int choice_count, choice;
	bool is_harmless; /* so a click answers it, and a letter goes to a choice */
	struct rect area; /* from the last drawing */
};

/* The caller may then fill in the text or the choices. */
PRINTF_LIKE(3)
void prompt_open(struct prompt *prompt, enum prompt_kind kind, const char *format, ...);
/* Closes it, if it was accepted or cancelled; the answer stays. */
enum prompt_outcome prompt_input(struct prompt *prompt, struct input_event input);

int prompt_height(const struct prompt *prompt, int width);
void prompt_draw(struct prompt *prompt, struct canvas *canvas, struct rect area);

#endif
