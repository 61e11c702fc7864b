/* A grid of cells that everything is drawn on, with no curses: tests can read it back. */
#ifndef WIDGETS_CANVAS_H
#define WIDGETS_CANVAS_H

#include <stddef.h>
#include <wchar.h>

#include "qos/error.h"
#include "widgets/theme.h"

struct rect {
	int x, y, width, height;
};

struct canvas_cell {
	wchar_t glyph; /* 0 in the right half of a wide one */
	wchar_t mark;  /* a combining character, or 0 */
	enum style style;
};

struct canvas {
	int width, height;
	struct canvas_cell *cells;
	const struct theme_symbols *symbols;
};

/* Makes a zeroed or used canvas blank, at that size. */
void canvas_reset(struct canvas *canvas, int width, int height, bool ascii);
void canvas_release(struct canvas *canvas);

static inline struct canvas_cell *canvas_cell(const struct canvas *canvas, int x, int y)
{
	return &canvas->cells[y * canvas->width + x];
}

/* Takes one character off UTF-8 text and returns its cells. What cannot be shown becomes '?'. */
int canvas_next_glyph(const char **text, wchar_t *glyph);
int canvas_text_width(const char *text);

/* Copies the first line of @text, broken between words, into @line. Returns the rest. */
const char *canvas_wrap(const char *text, int width, char *line, size_t size);
int canvas_wrapped_height(const char *text, int width);

/* The part of @area from @row down, less @indent cells on the left. */
struct rect canvas_inset(struct rect area, int indent, int row);

#endif
