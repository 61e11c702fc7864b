/* Layout, widths and history. */
#include <locale.h>
#include <math.h>
#include <stdio.h>

#include "qos/memory.h"
#include "support/unit.h"
#include "tables/columns.h"
#include "tables/history.h"
#include "widgets/chart.h"
#include "widgets/layout.h"
#include "widgets/pen.h"

TEST(panels_tile_every_height)
{
	const struct layout_slot slots[] = {
		{ { { 1 } }, 9, false },
		{ { { 2, 9, 40 } }, 7, true },
		{ { { 1, 5, 0, 18 } }, 3, false },
		{ { { 1 } }, 8, false },
	};
	struct rect places[ARRAY_SIZE(slots)];

	for (int height = 0; height < 300; height++) {
		int y = 0;

		layout_stack(slots, ARRAY_SIZE(slots), (struct rect){ 0, 0, 80, height }, places);
		for_each(place, places, ARRAY_SIZE(places)) {
			assert_int_equal(place->y, y);
			assert_true(place->height >= 0);
			y += place->height;
		}
		assert_int_equal(y, height);
		assert_int_equal(places[3].height, height >= 2);
		assert_int_equal(places[2].height >= 5, height >= 16);
	}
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
	struct chart chart = { &(struct chart_point){ .value = 1 }, .count = 1,
			       .label = label_plainly, .full_scale = 100 };
	struct canvas canvas = { 0 };

	canvas_reset(&canvas, 20, 8, true);
	chart_draw(&chart, &canvas, (struct rect){ 0, 0, 20, 8 });
	assert_int_equal(canvas_cell(&canvas, CHART_AXIS_CELLS - 3, 3)->glyph, L'5');
	assert_int_equal(canvas_cell(&canvas, CHART_AXIS_CELLS - 2, 3)->glyph, L'0');
	canvas_release(&canvas);
}

static struct history history;
static struct latency_series series = { .source = "log" };

static void add(int64_t time_ms, double p99_ms, bool is_held)
{
	struct hold hold = { 0 };
	struct process process = { .hold = is_held ? &hold : NULL };
	struct event event = { .time_ms = time_ms, .text = "news" };

	series.recent.p99_ms = (struct opt_real){ !isnan(p99_ms), p99_ms };
	history_add(&history, &(struct snapshot){ .time_ms = time_ms,
						  .processes = &process,
						  .process_count = 1,
						  .latency = &series,
						  .latency_count = 1,
						  .events = &event,
						  .event_count = 1 });
}

static double p99_at(int age)
{
	return history_value(&history, history_latency(&history, &series, 99), age);
}

TEST(history_is_binned_by_snapshot_time)
{
	history_init(&history, 1000);
	add(10000, 90, false);
	add(10300, 70, true);
	add(13000, 20, true);
	add(14000, NAN, false);
	add(15000, 80, false);
	assert_true(p99_at(0) == 80 && isnan(p99_at(1)) && p99_at(2) == 20 && p99_at(4) == 20);
	assert_true(p99_at(5) == 90 && isnan(p99_at(6)));
	for (int age = 0; age < 7; age++)
		assert_int_equal(history_was_held(&history, age), age >= 1 && age <= 4);
	add(12000, 5, false);
	assert_true(p99_at(0) == 5 && isnan(p99_at(1)));
	history_release(&history);
}

TEST(history_invents_nothing_for_a_pause_but_follows_a_slow_recording)
{
	history_init(&history, 1000);
	add(1000, 90, true);
	add(2000, 90, true);
	add(62000, 20, false);
	for (int age = 1; age < 60; age++)
		assert_true(isnan(p99_at(age)) && !history_was_held(&history, age));
	assert_true(p99_at(0) == 20 && p99_at(60) == 90);
	add(122000, 30, false);
	assert_true(p99_at(59) == 30);
	history_release(&history);
}

TEST(history_is_bounded)
{
	history_init(&history, 1000);
	for (int second = 0; second < 3000; second++)
		add(second * INT64_C(1000), second, false);
	assert_true(p99_at(HISTORY_BINS - 1) == 3000 - HISTORY_BINS && isnan(p99_at(HISTORY_BINS)));
	assert_int_equal(history_event(&history, 0)->time_ms, 2999000);
	assert_null(history_event(&history, HISTORY_EVENTS));
	add(INT64_MAX, NAN, false);
	assert_null(history_latency(&history, &series, 99));
	history_release(&history);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(panels_tile_every_height),
		cmocka_unit_test(columns_fit_every_width_and_go_by_priority),
		cmocka_unit_test(wide_characters_take_two_cells_and_are_never_split),
		cmocka_unit_test(the_middle_of_a_chart_is_labelled_with_half_its_scale),
		cmocka_unit_test(history_is_binned_by_snapshot_time),
		cmocka_unit_test(history_invents_nothing_for_a_pause_but_follows_a_slow_recording),
		cmocka_unit_test(history_is_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
