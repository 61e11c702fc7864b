/* Tests that the theme's colours can be read on both light and dark terminals. */
#include <math.h>
#include <stdlib.h>

#include "support/unit.h"
#include "widgets/theme.h"

static double linearize_level(int level)
{
	return level ? pow((level / 255.0 + 0.055) / 1.055, 2.4) : 0;
}

/* Returns the relative luminance, as WCAG defines it, of one of xterm's colours from 16 on. */
static double compute_luminance(int color)
{
	static const int levels[] = { 0, 95, 135, 175, 215, 255 };
	int cube = color - 16;

	if (color >= 232)
		return linearize_level(8 + 10 * (color - 232));
	return 0.2126 * linearize_level(levels[cube / 36]) +
	       0.7152 * linearize_level(levels[cube / 6 % 6]) +
	       0.0722 * linearize_level(levels[cube % 6]);
}

static double compute_contrast(double one, double other)
{
	return (fmax(one, other) + 0.05) / (fmin(one, other) + 0.05);
}

TEST(text_is_readable_on_white_and_on_black)
{
	for (enum style style = STYLE_FAINT; style < STYLE_COUNT; style++) {
		struct style_attributes look = theme_attributes(style, 256);
		double ink = compute_luminance(look.foreground);

		if (look.background == THEME_DEFAULT_COLOR)
			assert_true(fmin(compute_contrast(ink, 0), compute_contrast(ink, 1)) > 3.5);
		else
			assert_true(compute_contrast(ink, compute_luminance(look.background)) >
				    4.5);
	}
	setenv("COLORFGBG", "15;0", 1);
	short on_dark = theme_attributes(STYLE_WARNING, 8).foreground;

	setenv("COLORFGBG", "0;default;15", 1);
	assert_int_not_equal(theme_attributes(STYLE_WARNING, 8).foreground, on_dark);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_is_readable_on_white_and_on_black),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
