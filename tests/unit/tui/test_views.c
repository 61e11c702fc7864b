/* Tests that every view draws the demo's snapshot, and an empty one, at many screen sizes. */
#include <locale.h>

#include "qos/memory.h"
#include "qos/monitor.h"
#include "screen/screen.h"
#include "snapshot/draft.h"
#include "support/unit.h"

#define DEMO_SERVICE 31533

static void draw_at_many_sizes(struct console *console)
{
	static const int widths[] = { 0, 1, 2, 5, 9, 12, 19, 27, 40, 63, 80, 131, 160, 600 };
	static const int heights[] = { 0, 1, 2, 3, 4, 5, 7, 10, 15, 24, 48 };
	struct canvas canvas = { 0 };

	for_each(width, widths, ARRAY_SIZE(widths)) {
		for_each(height, heights, ARRAY_SIZE(heights)) {
			canvas_reset(&canvas, *width, *height, false);
			screen_draw(console, &canvas);
			if (*width >= 40 && *height)
				assert_int_equal(canvas_cell(&canvas, 1, 0)->glyph, L'g');
		}
	}
	canvas_release(&canvas);
}

/*
 * The sanitizers catch a write outside the canvas, and any use of a snapshot that has been
 * released.
 */
static void draw_every_view(const struct settings *settings, const struct snapshot *snapshot)
{
	struct console *console = console_new(settings, (struct console_backend){ 0 }, views);

	console->inspected = snapshot->processes[0].id;
	for (enum view_id id = 0; id < VIEW_COUNT; id++) {
		console_set_snapshot(console, snapshot_retain(snapshot));
		console_add_event(console, EVENT_WARNING, "an event");
		console_open_view(console, id);
		draw_at_many_sizes(console);
		console_set_snapshot(console, draft_new());
		draw_at_many_sizes(console);
	}
	console_free(console);
}

TEST(every_view_draws_at_any_size)
{
	struct settings settings = {
		.demo = true, .refresh_ns = NS_PER_S, .window_ns = NS_PER_S, .governor = "off"
	};
	struct error error;
	struct monitor *monitor = monitor_open(&settings, MONITOR_REPORT, &system_clock, &error);

	assert_non_null(monitor);
	monitor_set_detail(monitor, DETAIL_HQDS | DETAIL_WORDS, DEMO_SERVICE);
	struct snapshot *snapshot = (struct snapshot *)monitor_sample(monitor);

	monitor_close(monitor);
	/* This makes one card of five partitions, and leaves three whole cards. */
	for_each(gpu, snapshot->gpus, 5)
		gpu->card = 0;
	snapshot->gpus[1].oversubscribed = known_bool(true);
	assert_int_equal(snapshot->processes[0].queues[0].mqd->dump_count, 4);
	draw_every_view(&settings, snapshot);
	snapshot_release(snapshot);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_view_draws_at_any_size),
	};

	setlocale(LC_CTYPE, "C.UTF-8");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
