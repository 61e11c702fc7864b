/*
 * The canvas is a grid of character cells in memory, on which the whole screen is drawn. It does
 * not use curses: screen/terminal.c copies it to the terminal, and tests read it back. This file
 * also measures and wraps UTF-8 text in cells.
 */
#ifndef WIDGETS_CANVAS_H
#define WIDGETS_CANVAS_H

#include <stddef.h>
#include <wchar.h>

#include "qos/error.h"
#include "widgets/theme.h"

/* A rectangle is measured in cells, from the top left corner of the canvas. */
struct rect {
	int x, y, width, height;
};

struct canvas_cell {
	wchar_t glyph; /* 0 in the right half of a double-width character */
	wchar_t mark;  /* a combining character, or 0 */
	enum style style;
};

struct canvas {
	int width, height;
	struct canvas_cell *cells; /* row by row */
	const struct theme_symbols *symbols;
};

/* Resizes and blanks a zeroed or used canvas. With @ascii, drawing uses ASCII symbols only. */
void canvas_reset(struct canvas *canvas, int width, int height, bool ascii);
void canvas_release(struct canvas *canvas);

static inline struct canvas_cell *canvas_cell(const struct canvas *canvas, int x, int y)
{
	return &canvas->cells[y * canvas->width + x];
}

/*
 * Decodes one character of UTF-8 into @glyph, advances *@text past it, and returns its width in
 * cells. A character that the locale cannot show becomes '?'.
 */
int canvas_next_glyph(const char **text, wchar_t *glyph);
/* Returns the number of cells that @text takes on screen. */
int canvas_text_width(const char *text);

/*
 * Copies into @line as many whole words of @text as fit in @width cells, and returns the rest of
 * @text. A word that is longer than a line is split.
 */
const char *canvas_wrap(const char *text, int width, char *line, size_t size);
/* Returns the number of rows that @text needs when it is wrapped to @width cells. */
int canvas_wrapped_height(const char *text, int width);

/* Returns @area without its first @indent columns and its first @row rows. */
struct rect canvas_inset(struct rect area, int indent, int row);

#endif
