/*
 * Tests the drawing widgets: fitting columns to a width, wide characters, and the labels of a
 * chart.
 */
#include <locale.h>
#include <stdio.h>

#include "support/unit.h"
#include "tables/columns.h"
#include "widgets/chart.h"
#include "widgets/pen.h"

TEST(a_scale_ends_at_the_next_round_number)
{
	static const double cases[][2] = { { 0, 1 },	  { 0.0007, 0.0008 }, { 0.1, 0.1 },
					   { 0.9, 1 },	  { 1, 1 },	      { 137, 150 },
					   { 801, 1000 }, { 1000, 1000 },     { 2.5e12, 3e12 } };

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++)
		assert_float_equal(chart_ceiling(cases[i][0]) / cases[i][1], 1, 1e-6);
}

TEST(columns_fit_every_width_and_go_by_priority)
{
	const struct column *columns = process_columns.columns;
	int wanted[COLUMN_MAX], widths[COLUMN_MAX];

	for (size_t i = 0; i < COLUMN_MAX; i++)
		wanted[i] = 12;
	for (int room = 12; room < 300; room++) {
		int used = -1;

		column_fit(&process_columns, NULL, wanted, room, widths);
		for (size_t i = 0; i < process_columns.count; i++) {
			used += widths[i] ? widths[i] + 1 : 0;
			for (size_t j = 0; j < process_columns.count; j++)
				assert_false(widths[i] && !widths[j] &&
					     columns[j].priority > columns[i].priority);
		}
		assert_in_range(used, 12, (unsigned)room);
	}
}

TEST(wide_characters_take_two_cells_and_are_never_split)
{
	struct canvas canvas = { 0 };

	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	assert_int_equal(canvas_text_width("a訓練e\xcc\x81"), 6);
	canvas_reset(&canvas, 8, 1, true);
	struct pen pen = pen_at(&canvas, (struct rect){ 0, 0, 8, 1 }, 0);

	pen_field(&pen, STYLE_PLAIN, "訓練中", 4, false);
	pen_text(&pen, STYLE_PLAIN, "|\033");
	for (size_t x = 0; x < 6; x++)
		assert_int_equal(canvas.cells[x].glyph, L"訓\0~ |?"[x]);
	canvas_release(&canvas);
	setlocale(LC_CTYPE, "C");
	assert_int_equal(canvas_text_width("a訓練"), 3);
}

static void label_plainly(double value, char *text, size_t size)
{
	snprintf(text, size, "%.0f", value);
}

TEST(the_middle_of_a_chart_is_labelled_with_half_its_scale)
{
	struct chart chart = { .points = &(struct chart_point){ .value = 1 },
			       .count = 1,
			       .label = label_plainly,
			       .full_scale = 100 };
	struct canvas canvas = { 0 };

	canvas_reset(&canvas, 20, 8, true);
	chart_draw(&chart, &canvas, (struct rect){ 0, 0, 20, 8 });
	assert_int_equal(canvas_cell(&canvas, CHART_AXIS_CELLS - 3, 3)->glyph, L'5');
	assert_int_equal(canvas_cell(&canvas, CHART_AXIS_CELLS - 2, 3)->glyph, L'0');
	canvas_release(&canvas);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_scale_ends_at_the_next_round_number),
		cmocka_unit_test(columns_fit_every_width_and_go_by_priority),
		cmocka_unit_test(wide_characters_take_two_cells_and_are_never_split),
		cmocka_unit_test(the_middle_of_a_chart_is_labelled_with_half_its_scale),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
