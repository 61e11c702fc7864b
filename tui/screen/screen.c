#include "screen/screen.h"

#include "keys/keys.h"
#include "keys/replay_keys.h"
#include "panels/panels.h"
#include "qos/memory.h"

/*
 * Returns when the screen next changes without a key or a new snapshot: a countdown ticks, the
 * snapshot becomes overdue, or a recording's next snapshot is due.
 */
static int64_t find_next_tick_ns(const struct console *console)
{
	int64_t age_ms = console->rows.age_ms, wait_ms = MS_PER_S - age_ms % MS_PER_S;
	bool is_counting = console_snapshot_is_overdue(console);

	if (console->backend.player)
		return player_due_ns(console->backend.player);
	if (!console->snapshot)
		return TIME_NEVER;
	for_each(row, console->rows.items, console->rows.count) {
		struct opt_int left_ms = rows_left_ms(row);

		if (left_ms.known && left_ms.value) {
			wait_ms = (left_ms.value - 1) % MS_PER_S + 1;
			is_counting = true;
		}
	}
	return is_counting ? console->received_ns + (age_ms + wait_ms) * NS_PER_MS
			   : console_overdue_from_ns(console);
}

int64_t screen_due_ns(const struct console *console)
{
	return MIN(find_next_tick_ns(console), key_repeat_due_ns(&console->repeat));
}

static void run_key(struct console *console, const struct key_binding *key,
		    struct input_event input)
{
	if (key && (console->snapshot || key->flags & BINDING_BEFORE_SNAPSHOT))
		key->run(console, input);
	console->needs_redraw = true;
}

/*
 * Runs a second press whose delay is over. It is dropped if the result of the first press is not on
 * screen yet, because the operator cannot have known what it would do.
 */
static void run_delayed_key(struct console *console, int64_t now_ns)
{
	struct input_event input = { .key = key_repeat_pop_due(&console->repeat, now_ns) };

	if (input.key && !console->awaits_outcome)
		run_key(console, keys_find(input.key), input);
}

void screen_advance(struct console *console, int64_t now_ns)
{
	console->needs_redraw |= now_ns >= find_next_tick_ns(console);
	console->now_ns = now_ns;
	if (console->backend.player)
		replay_advance(console);
	else
		console->rows.age_ms = (now_ns - console->received_ns) / NS_PER_MS;
	run_delayed_key(console, now_ns);
}

static void handle_prompt_input(struct console *console, struct input_event input)
{
	enum prompt_outcome outcome = prompt_input(&console->prompt, input);

	if (outcome != PROMPT_WAITING)
		console->on_prompt_result(console, outcome);
	console->needs_redraw = true;
}

void screen_handle_input(struct console *console, struct input_event input)
{
	if (input.key == INPUT_CLICK && input.y == console->key_bar.y && !console->prompt.kind)
		input.key = key_bar_key_at(console, input.x);
	if (input.key == INPUT_CLICK && input.y == console->view_bar.y && !console->prompt.kind)
		input.key = view_bar_key_at(console, input.x);
	const struct key_binding *key = keys_find(input.key);

	if (input.key != console->repeat.key) {
		run_delayed_key(console, TIME_NEVER);
		console->repeat = (struct key_repeat){ 0 };
	}
	if (console->prompt.kind)
		handle_prompt_input(console, input);
	else if (key && !input.pasted &&
		 (!(key->flags & BINDING_NO_REPEAT) ||
		  key_repeat_press(&console->repeat, input.key, console->now_ns)))
		run_key(console, key, input);
}

void screen_draw(struct console *console, struct canvas *canvas)
{
	const struct panel *const waiting[] = { &header_panel, NULL };

	console->key_bar = console->view_bar = (struct rect){ .y = -1 };
	if (console_view(console)->updates_at_each_draw)
		console_update_view(console);
	panels_draw(console->snapshot ? console_view(console)->panels : waiting, console, canvas);
	console->needs_redraw = false;
}
