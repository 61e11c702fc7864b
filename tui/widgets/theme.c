#include "widgets/theme.h"

#include <langinfo.h>
#include <string.h>

enum {
	NONE = THEME_DEFAULT_COLOR,
	BLACK,
	RED,
	GREEN,
	YELLOW,
	BLUE,
	MAGENTA,
	CYAN
};

/* Text keeps the terminal's background, so its colours are mid-tones that suit dark and light. */
static const struct {
	short basic, rich, basic_background, rich_background;
	unsigned with_color, without_color;
} palette[STYLE_COUNT] = {
	[STYLE_PLAIN] = { NONE, NONE, NONE, NONE, 0, 0 },
	[STYLE_STRONG] = { NONE, NONE, NONE, NONE, EMPHASIS_BOLD, EMPHASIS_BOLD },
	[STYLE_FAINT] = { NONE, 244, NONE, NONE, 0, EMPHASIS_DIM },
	[STYLE_TITLE] = { CYAN, 31, NONE, NONE, EMPHASIS_BOLD, EMPHASIS_BOLD },
	[STYLE_GOOD] = { GREEN, 34, NONE, NONE, 0, 0 },
	[STYLE_ACCENT] = { CYAN, 31, NONE, NONE, 0, 0 },
	[STYLE_WARNING] = { YELLOW, 172, NONE, NONE, 0, EMPHASIS_BOLD },
	[STYLE_ERROR] = { RED, 196, NONE, NONE, EMPHASIS_BOLD, EMPHASIS_BOLD },
	[STYLE_HELD] = { MAGENTA, 164, NONE, NONE, EMPHASIS_BOLD, EMPHASIS_BOLD },
	[STYLE_TAGGED] = { YELLOW, 172, NONE, NONE, EMPHASIS_BOLD, EMPHASIS_BOLD },
	[STYLE_HEADING] = { BLACK, 16, GREEN, 71, 0, EMPHASIS_BOLD | EMPHASIS_UNDERLINE },
	[STYLE_SORTED] = { BLACK, 16, CYAN, 74, 0, EMPHASIS_BOLD | EMPHASIS_REVERSE },
	[STYLE_SELECTED] = { BLACK, 16, CYAN, 74, 0, EMPHASIS_REVERSE },
	[STYLE_BADGE] = { BLACK, 16, YELLOW, 214, 0, EMPHASIS_BOLD | EMPHASIS_REVERSE },
};

struct look theme_look(enum style style, int colors)
{
	if (colors >= 256)
		return (struct look){ palette[style].rich, palette[style].rich_background,
				      palette[style].with_color };
	if (colors >= 8 && palette[style].basic != NONE)
		return (struct look){ palette[style].basic, palette[style].basic_background,
				      palette[style].with_color };
	return (struct look){ NONE, NONE, palette[style].without_color };
}

bool theme_is_utf8(void)
{
	return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

const struct symbols *theme_symbols(bool ascii)
{
	// clang-format off
	static const struct symbols drawn = {
		.levels = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
		.meter_full = "■", .meter_empty = "·", .shade = "░",
		.rule = "─", .divider = "│", .axis = "┤", .cut = "…",
		.ascending = "▲", .descending = "▼", .folded = "▸", .unfolded = "▾", .branch = "└",
	};
	static const struct symbols typed = {
		.levels = { " ", "_", ".", ".", ":", ":", ":", "#", "#" },
		.meter_full = "#", .meter_empty = ".", .shade = "/",
		.rule = "-", .divider = "|", .axis = "|", .cut = "~",
		.ascending = "^", .descending = "v", .folded = "+", .unfolded = "-", .branch = "`",
	};
	// clang-format on

	return ascii || !theme_is_utf8() ? &typed : &drawn;
}
