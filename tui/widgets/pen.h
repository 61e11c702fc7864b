/*
 * A pen is a write position on one row of a canvas, with a right-hand limit. Each call writes text
 * there and moves the pen on. Nothing is ever written past the limit, so callers need not check
 * sizes.
 */
#ifndef WIDGETS_PEN_H
#define WIDGETS_PEN_H

#include "widgets/canvas.h"

struct pen {
	struct canvas *canvas;
	int x, y; /* the next cell to write */
	int end;  /* the first column that may not be written */
};

/* Returns a pen at the start of @row of @area. If that row is outside, the pen writes nothing. */
struct pen pen_at(struct canvas *canvas, struct rect area, int row);

/* Returns the number of cells that are left. */
static inline int pen_room(const struct pen *pen)
{
	return pen->end - pen->x;
}

/* Writes text. If it does not fit, it is cut and ends in an ellipsis. */
void pen_text(struct pen *pen, enum style style, const char *text);
PRINTF_LIKE(3) void pen_format(struct pen *pen, enum style style, const char *format, ...);
/* Writes the text only if all of it fits, and returns whether it did. */
PRINTF_LIKE(3) bool pen_try(struct pen *pen, enum style style, const char *format, ...);
/* Works like pen_try(), but writes against the limit, and moves the limit left past the text. */
PRINTF_LIKE(3) bool pen_try_right(struct pen *pen, enum style style, const char *format, ...);
/* Writes @symbol @count times, or as often as it fits. */
void pen_repeat(struct pen *pen, enum style style, const char *symbol, int count);
/* Writes @text in exactly @width cells, padded or cut. */
void pen_field(struct pen *pen, enum style style, const char *text, int width, bool to_right);
/* Draws a line through the room that is left. */
void pen_rule(struct pen *pen);

/* Wraps @text into @area, and returns the rows used. */
int pen_paragraph(struct canvas *canvas, struct rect area, enum style style, const char *text);

#endif
