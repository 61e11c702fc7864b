/*
 * The colours and symbols of the screen. Drawing code names a style by its meaning, and this file
 * maps it to what the terminal can show: 256 colours, 8 or none, and UTF-8 or ASCII.
 */
#ifndef WIDGETS_THEME_H
#define WIDGETS_THEME_H

#include <stdbool.h>

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_TITLE,
	STYLE_GOOD,
	STYLE_ACCENT,
	STYLE_WARNING,
	STYLE_ERROR,
	STYLE_HELD, /* a job that is suspended */
	STYLE_TAGGED,
	STYLE_HEADING,
	STYLE_SORTED, /* the heading of the column that a list is sorted by */
	STYLE_SELECTED,
	STYLE_BADGE, /* dark on yellow, for what must not be overlooked */
	STYLE_COUNT
};

enum emphasis {
	EMPHASIS_BOLD = 1 << 0,
	EMPHASIS_DIM = 1 << 1,
	EMPHASIS_REVERSE = 1 << 2,
	EMPHASIS_UNDERLINE = 1 << 3,
};

#define THEME_DEFAULT_COLOR (-1)

struct style_attributes {
	short foreground, background;
	unsigned emphasis; /* bits of enum emphasis */
};

/* Returns how @style looks on a terminal that has @colors colours, which may be 0. */
struct style_attributes theme_attributes(enum style style, int colors);

#define THEME_LEVELS 8

/* Each symbol is one cell wide. */
struct theme_symbols {
	const char *levels[THEME_LEVELS + 1]; /* a cell filled from below, in eighths */
	const char *meter_full, *meter_empty, *shade;
	const char *rule, *divider, *axis, *cut;
	const char *ascending, *descending, *folded, *unfolded, *branch;
};

/* Returns the ASCII symbols if @ascii is set or the locale is not UTF-8, else the Unicode ones. */
const struct theme_symbols *theme_symbols(bool ascii);
bool theme_is_utf8(void);

#endif
