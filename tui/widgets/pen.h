/* Writes along one row of an area. Whatever would fall outside it is dropped. */
#ifndef WIDGETS_PEN_H
#define WIDGETS_PEN_H

#include "widgets/canvas.h"

struct pen {
	struct canvas *canvas;
	int x, y, end;
};

struct pen pen_at(struct canvas *canvas, struct rect area, int row);

static inline int pen_room(const struct pen *pen)
{
	return pen->end - pen->x;
}

/* Text that does not fit ends in a mark. */
void pen_text(struct pen *pen, enum style style, const char *text);
PRINTF_LIKE(3) void pen_format(struct pen *pen, enum style style, const char *format, ...);
/* Writes all of it or nothing. */
PRINTF_LIKE(3) bool pen_try(struct pen *pen, enum style style, const char *format, ...);
/* Like pen_try(), but against the right end, which moves left. */
PRINTF_LIKE(3) bool pen_try_right(struct pen *pen, enum style style, const char *format, ...);
void pen_repeat(struct pen *pen, enum style style, const char *symbol, int count);
/* Fills exactly @width cells. */
void pen_field(struct pen *pen, enum style style, const char *text, int width, bool to_right);
/* Draws a line through the room that is left. */
void pen_rule(struct pen *pen);

/* Wraps @text into @area, and returns the rows used. */
int pen_paragraph(struct canvas *canvas, struct rect area, enum style style, const char *text);

#endif
