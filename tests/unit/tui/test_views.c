/* Every view at many sizes, the colours on light and dark, and the MQD of each generation. */
#include <locale.h>
#include <math.h>

#include "node/kfd/mqd_export.h"
#include "qos/memory.h"
#include "screen/screen.h"
#include "snapshot/draft.h"
#include "support/unit.h"

#define DEMO_SERVICE 31533

static void sweep(struct console *console)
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

/* The sanitizers catch a cell outside the canvas, and what is left of a snapshot that has gone. */
static void sweep_views(const struct settings *settings, const struct snapshot *snapshot)
{
	struct console *console = console_new(settings, (struct console_backend){ 0 }, views);

	console->inspected = snapshot->processes[0].id;
	for (enum view_id id = 0; id < VIEW_COUNT; id++) {
		console_set_snapshot(console, snapshot_retain(snapshot));
		console_add_event(console, EVENT_WARNING, "an event");
		console_open_view(console, id);
		sweep(console);
		console_set_snapshot(console, draft_new());
		sweep(console);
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
	/* One card of five partitions, and three whole ones. */
	for_each(gpu, snapshot->gpus, 5)
		gpu->card = 0;
	snapshot->gpus[1].oversubscribed = known_bool(true);
	assert_int_equal(snapshot->processes[0].queues[0].mqd->dump_count, 4);
	sweep_views(&settings, snapshot);
	snapshot_release(snapshot);
}

static double linear(int level)
{
	return level ? pow((level / 255.0 + 0.055) / 1.055, 2.4) : 0;
}

/* As WCAG defines it, for one of xterm's colours from 16 on. */
static double luminance(int color)
{
	static const int levels[] = { 0, 95, 135, 175, 215, 255 };
	int cube = color - 16;

	if (color >= 232)
		return linear(8 + 10 * (color - 232));
	return 0.2126 * linear(levels[cube / 36]) + 0.7152 * linear(levels[cube / 6 % 6]) +
	       0.0722 * linear(levels[cube % 6]);
}

static double contrast(double one, double other)
{
	return (fmax(one, other) + 0.05) / (fmin(one, other) + 0.05);
}

TEST(text_is_readable_on_white_and_on_black)
{
	for (enum style style = STYLE_FAINT; style < STYLE_COUNT; style++) {
		struct style_attributes look = theme_attributes(style, 256);
		double ink = luminance(look.foreground);

		if (look.background == THEME_DEFAULT_COLOR)
			assert_true(fmin(contrast(ink, 0), contrast(ink, 1)) > 3.5);
		else
			assert_true(contrast(ink, luminance(look.background)) > 4.5);
	}
	setenv("COLORFGBG", "15;0", 1);
	short on_dark = theme_attributes(STYLE_WARNING, 8).foreground;

	setenv("COLORFGBG", "0;default;15", 1);
	assert_int_not_equal(theme_attributes(STYLE_WARNING, 8).foreground, on_dark);
}

TEST(each_generation_has_its_own_cu_mask_words)
{
	static const struct {
		int64_t version;
		uint32_t xcc_stride;
		const char *layout;
		int64_t cus;
	} cases[] = {
		{ 90010, 0, "v9", 1 + 2 },	 { 90402, 0x3000, "v9", 1 },
		{ 100300, 0, "v10", 1 },	 { 110000, 0, "v11", 1 + 4 },
		{ 120001, 0, "v12", 1 + 4 + 8 },
	};
	uint32_t words[MQD_COMPUTE_WORDS] = {
		MQD_COMPUTE_HEADER, [23] = 1,	 [25] = 0xffff, [39] = 3,
		[47] = 0xf,	    [59] = 0xff, [134] = 7,	[136] = 0x12
	};
	struct decoded_mqd descriptor = { .words = words,
					  .word_count = ARRAY_SIZE(words),
					  .copies = 1 };
	struct arena arena = { 0 };

	for_each(want, cases, ARRAY_SIZE(cases)) {
		words[226] = want->xcc_stride;
		mqd_decode(&descriptor, QUEUE_COMPUTE, mqd_layout_of(known_int(want->version)));
		struct queue queue = { .type = QUEUE_COMPUTE,
				       .mqd = mqd_export(&arena, &descriptor, 0, true) };
		struct mqd_copy copy = mqd_copy_parse(&queue, queue.mqd->dumps[0].words);

		assert_int_equal(descriptor.ring.base.value, 0x1200);
		assert_memory_equal(copy.words, words, sizeof(words));
		assert_string_equal(copy.mqd.layout, want->layout);
		assert_int_equal(copy.mqd.cus.value, want->cus);
		assert_string_equal(mqd_copy_word_name(&queue, &copy, 134), "queue_priority");
		free(copy.words);
	}
	arena_clear(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_view_draws_at_any_size),
		cmocka_unit_test(text_is_readable_on_white_and_on_black),
		cmocka_unit_test(each_generation_has_its_own_cu_mask_words),
	};

	setlocale(LC_CTYPE, "C.UTF-8");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
