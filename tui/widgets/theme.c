#include "widgets/theme.h"

#include <langinfo.h>
#include <stdlib.h>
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

/*
 * Text keeps the terminal's own background, so its colours are mid-tones that can be read on both
 * dark and light. "Basic" is for terminals with 8 colours, and "rich" for those with 256.
 */
static const struct {
	short basic, rich, basic_background, rich_background;
	unsigned with_color, without_color;
} palette[STYLE_COUNT] = {
	/* Each row gives the four colours, and then the emphasis with and without colour. */
	[STYLE_PLAIN] = { NONE, NONE, NONE, NONE, 0, 0 },
	[STYLE_STRONG] = { NONE, NONE, NONE, NONE, EMPHASIS_BOLD, EMPHASIS_BOLD },
	[STYLE_FAINT] = { NONE, 244, NONE, NONE, 0, EMPHASIS_DIM },
	[STYLE_TITLE] = { CYAN, 31, NONE, NONE, EMPHASIS_BOLD, EMPHASIS_BOLD },
	[STYLE_GOOD] = { GREEN, 28, NONE, NONE, 0, 0 },
	[STYLE_ACCENT] = { CYAN, 31, NONE, NONE, 0, 0 },
	[STYLE_WARNING] = { YELLOW, 166, NONE, NONE, 0, EMPHASIS_BOLD },
	[STYLE_ERROR] = { RED, 196, NONE, NONE, EMPHASIS_BOLD, EMPHASIS_BOLD },
	[STYLE_HELD] = { BLUE, 33, NONE, NONE, EMPHASIS_BOLD, EMPHASIS_BOLD },
	[STYLE_TAGGED] = { YELLOW, 166, NONE, NONE, EMPHASIS_BOLD, EMPHASIS_BOLD },
	[STYLE_HEADING] = { BLACK, 16, GREEN, 71, 0, EMPHASIS_BOLD | EMPHASIS_UNDERLINE },
	[STYLE_SORTED] = { BLACK, 16, CYAN, 74, 0, EMPHASIS_BOLD | EMPHASIS_REVERSE },
	[STYLE_SELECTED] = { BLACK, 16, CYAN, 74, 0, EMPHASIS_REVERSE },
	[STYLE_BADGE] = { BLACK, 16, YELLOW, 214, 0, EMPHASIS_BOLD | EMPHASIS_REVERSE },
};

/* Some terminals set COLORFGBG to "foreground;background". Colours 7 and 15 are white. */
static bool has_light_background(void)
{
	const char *colors = getenv("COLORFGBG"),
		   *background = colors ? strrchr(colors, ';') : NULL;

	return background && (strcmp(background, ";7") == 0 || strcmp(background, ";15") == 0);
}

/*
 * The 8 basic colours have no mid-tones. Green, yellow and cyan are hard to read on white, so
 * darker colours replace them there.
 */
static short choose_basic_color(enum style style)
{
	static const short on_light[] = { BLACK, RED, BLUE, RED, BLUE, MAGENTA, BLUE };

	if (palette[style].basic_background == NONE && has_light_background())
		return on_light[palette[style].basic];
	return palette[style].basic;
}

struct style_attributes theme_attributes(enum style style, int colors)
{
	if (colors >= 256)
		return (struct style_attributes){ .foreground = palette[style].rich,
						  .background = palette[style].rich_background,
						  .emphasis = palette[style].with_color };
	if (colors >= 8 && palette[style].basic != NONE)
		return (struct style_attributes){ .foreground = choose_basic_color(style),
						  .background = palette[style].basic_background,
						  .emphasis = palette[style].with_color };
	return (struct style_attributes){ .foreground = NONE,
					  .background = NONE,
					  .emphasis = palette[style].without_color };
}

bool theme_is_utf8(void)
{
	return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

const struct theme_symbols *theme_symbols(bool ascii)
{
	// clang-format off
	static const struct theme_symbols unicode = {
		.levels = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
		.meter_full = "■", .meter_empty = "·", .shade = "░",
		.rule = "─", .divider = "│", .axis = "┤", .cut = "…",
		.ascending = "▲", .descending = "▼", .folded = "▸", .unfolded = "▾", .branch = "└",
	};
	static const struct theme_symbols ascii_only = {
		.levels = { " ", "_", ".", ".", ":", ":", ":", "#", "#" },
		.meter_full = "#", .meter_empty = ".", .shade = "/",
		.rule = "-", .divider = "|", .axis = "|", .cut = "~",
		.ascending = "^", .descending = "v", .folded = "+", .unfolded = "-", .branch = "`",
	};
	// clang-format on

	return ascii || !theme_is_utf8() ? &ascii_only : &unicode;
}
