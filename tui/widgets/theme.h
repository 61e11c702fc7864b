/* How things look: styles by meaning, and the symbols that drawing uses. */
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
	STYLE_HELD,
	STYLE_TAGGED,
	STYLE_HEADING,
	STYLE_SORTED,
	STYLE_SELECTED,
	STYLE_BADGE,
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
	unsigned emphasis;
};

/* For a terminal with that many colours; 0 for none. */
struct style_attributes theme_attributes(enum style style, int colors);

#define THEME_LEVELS 8

/* Each is one cell wide. */
struct theme_symbols {
	const char *levels[THEME_LEVELS + 1]; /* a cell filled from below, in eighths */
	const char *meter_full, *meter_empty, *shade;
	const char *rule, *divider, *axis, *cut;
	const char *ascending, *descending, *folded, *unfolded, *branch;
};

const struct theme_symbols *theme_symbols(bool ascii);
bool theme_is_utf8(void);

#endif
