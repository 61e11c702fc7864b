/*
 * Fuzzes --replay. The input is a recording, which is played in the console through every view,
 * because a recording can claim anything about a node.
 */
#include "cli/options.h"
#include "fuzz.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "screen/screen.h"

static void play(struct console *console, bool is_large)
{
	static const int tour[] = { ']', INPUT_ENTER, ',', INPUT_ESCAPE, '.', 'i', INPUT_ESCAPE };
	struct canvas canvas = { 0 };

	for (size_t step = 0; step < ARRAY_SIZE(tour) + VIEW_COUNT; step++) {
		screen_advance(console, NS_PER_S);
		canvas_reset(&canvas, is_large ? 160 : 80, is_large ? 48 : 24, false);
		screen_draw(console, &canvas);
		if (step < VIEW_COUNT)
			screen_handle_input(console, (struct input_event){ .key = INPUT_TAB });
		else
			screen_handle_input(console,
					    (struct input_event){ .key = tour[step - VIEW_COUNT] });
	}
	canvas_release(&canvas);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct settings settings;
	struct error error;
	struct player *player = player_open(fuzz_file(bytes, size), &error);

	if (!player) {
		fuzz_check_clean(error.text);
		return 0;
	}
	options_set_defaults(&settings);
	struct console *console =
		console_new(&settings, (struct console_backend){ .player = player }, views);

	play(console, size % 2);
	console_free(console);
	options_release(&settings);
	player_close(player);
	return 0;
}
