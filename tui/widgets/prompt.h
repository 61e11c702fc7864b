/*
 * A question that appears in place of the key bar: yes or no, a line of text, or one of several
 * choices. While a prompt is open, it receives every key.
 */
#ifndef WIDGETS_PROMPT_H
#define WIDGETS_PROMPT_H

#include "widgets/canvas.h"
#include "widgets/column.h"
#include "widgets/input.h"

enum prompt_kind {
	PROMPT_CLOSED,
	PROMPT_CONFIRM, /* only y accepts it */
	PROMPT_TEXT,
	PROMPT_CHOICE,
};

enum prompt_outcome {
	PROMPT_WAITING, /* there is nothing for the caller to do yet */
	PROMPT_EDITED,	/* the text has changed, and the prompt is still open */
	PROMPT_ACCEPTED,
	PROMPT_CANCELLED,
};

struct prompt {
	enum prompt_kind kind;
	char question[512];
	char text[1024]; /* what has been typed */
	const char *choices[COLUMN_MAX];
	int choice_count, choice; /* @choice is the index of the highlighted one */
	/* No choice acts on a job, so one click may accept it, and a letter may jump to it. */
	bool is_harmless;
	struct rect area; /* where it was last drawn, for mouse clicks */
};

/* Opens the prompt with a question. The caller may then fill in @text or @choices. */
PRINTF_LIKE(3)
void prompt_open(struct prompt *prompt, enum prompt_kind kind, const char *format, ...);
/*
 * Handles one key. If that accepts or cancels the prompt, it closes; @text and @choice stay
 * readable.
 */
enum prompt_outcome prompt_input(struct prompt *prompt, struct input_event input);

/* Returns the number of rows that the prompt needs on a screen of @width cells. */
int prompt_height(const struct prompt *prompt, int width);
void prompt_draw(struct prompt *prompt, struct canvas *canvas, struct rect area);

#endif
