#include "console/console.h"

#include <stdlib.h>

#include "keys/keys.h"
#include "keys/replay_keys.h"
#include "panels/panels.h"
#include "qos/memory.h"
#include "qos/text.h"

#define LATE_SNAPSHOT_NS (5 * NS_PER_S)
/* A key that is held down says its piece once in this time. */
#define SAY_AGAIN_MS 3000

struct console *console_new(const struct settings *settings, struct console_backend backend)
{
	struct console *console = memory_alloc(1, sizeof(*console));

	console->settings = settings;
	console->backend = backend;
	console->is_stale = true;
	history_init(&console->history, MAX(settings->refresh_ns / NS_PER_MS, MS_PER_S));
	for (size_t id = 0; id < VIEW_COUNT; id++)
		console->view_states[id] = views[id]->create();
	return console;
}

void console_free(struct console *console)
{
	for (size_t id = 0; id < VIEW_COUNT; id++)
		views[id]->destroy(console->view_states[id]);
	history_release(&console->history);
	rows_release(&console->rows);
	snapshot_release(console->snapshot);
	free(console->plan);
	free(console);
}

const struct view *console_view(const struct console *console)
{
	return views[console->trail[console->depth]];
}

void *console_view_state(const struct console *console)
{
	return console->view_states[console->trail[console->depth]];
}

struct list *console_list(const struct console *console)
{
	const struct view *view = console_view(console);

	return view->list ? view->list(console_view_state(console)) : NULL;
}

const struct process_row *console_target(const struct console *console)
{
	const struct view *view = console_view(console);

	return view->target ? view->target(console, console_view_state(console)) : NULL;
}

static void update_view(struct console *console)
{
	if (console->snapshot && console_view(console)->update)
		console_view(console)->update(console, console_view_state(console));
	console->is_stale = true;
}

void console_open_view(struct console *console, enum view_id id)
{
	size_t depth = 0;

	while (!views[id]->is_on_tab && depth <= console->depth && console->trail[depth] != id)
		depth++;
	console->depth = depth;
	console->trail[depth] = id;
	if (!views[id]->is_on_tab) {
		views[id]->destroy(console->view_states[id]);
		console->view_states[id] = views[id]->create();
	}
	update_view(console);
}

void console_go_back(struct console *console)
{
	if (console->depth)
		console->depth--;
	update_view(console);
}

void console_add_event(struct console *console, enum event_level level, const char *format, ...)
{
	const struct event *last = history_event(&console->history, 0);
	char text[512];
	struct event event = { .level = level, .kind = "console", .text = text };
	va_list arguments;

	va_start(arguments, format);
	text_vformat(text, sizeof(text), format, arguments);
	va_end(arguments);
	event.time_ms = console->snapshot->time_ms + console->rows.age_ms;
	if (!last || !text_equal(last->text, text) || event.time_ms - last->time_ms >= SAY_AGAIN_MS)
		history_add_event(&console->history, &event);
}

void console_set_snapshot(struct console *console, const struct snapshot *snapshot)
{
	snapshot_release(console->snapshot);
	console->snapshot = snapshot;
	console->received_ns = console->now_ns;
	console->awaits_outcome &= !snapshot->event_count;
	rows_build(&console->rows, snapshot);
	history_add(&console->history, snapshot);
	update_view(console);
}

static int64_t starved_from_ns(const struct console *console)
{
	return console->received_ns + console->settings->refresh_ns + LATE_SNAPSHOT_NS;
}

bool console_snapshot_is_overdue(const struct console *console)
{
	return console->snapshot && !console->backend.player &&
	       console->now_ns >= starved_from_ns(console);
}

/* When a number on screen next changes by the passing of time alone. */
static int64_t next_tick_ns(const struct console *console)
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
			   : starved_from_ns(console);
}

int64_t screen_due_ns(const struct console *console)
{
	return MIN(next_tick_ns(console), key_repeat_due_ns(&console->repeat));
}

bool console_wants_snapshot(const struct console *console)
{
	return !console->repeat.is_waiting;
}

static void run_key(struct console *console, const struct key_binding *key,
		    struct input_event input)
{
	if (key && (console->snapshot || key->flags & BINDING_BEFORE_SNAPSHOT))
		key->run(console, input);
	console->is_stale = true;
}

/* A second press counts only if the operator can have seen what the first did. */
static void run_waiting_key(struct console *console, int64_t now_ns)
{
	struct input_event input = { .key = key_repeat_pop_due(&console->repeat, now_ns) };

	if (input.key && !console->awaits_outcome)
		run_key(console, keys_find(input.key), input);
}

void screen_advance(struct console *console, int64_t now_ns)
{
	console->is_stale |= now_ns >= next_tick_ns(console);
	console->now_ns = now_ns;
	if (console->backend.player)
		replay_advance(console);
	else
		console->rows.age_ms = (now_ns - console->received_ns) / NS_PER_MS;
	run_waiting_key(console, now_ns);
}

static void answer_prompt(struct console *console, struct input_event input)
{
	enum prompt_outcome outcome = prompt_input(&console->prompt, input);

	if (outcome != PROMPT_WAITING)
		console->answer(console, outcome);
	console->is_stale = true;
}

void screen_handle_input(struct console *console, struct input_event input)
{
	if (input.key == INPUT_CLICK && input.y == console->key_bar.y && !console->prompt.kind)
		input.key = key_bar_key_at(console, input.x);
	const struct key_binding *key = keys_find(input.key);

	if (input.key != console->repeat.key) {
		run_waiting_key(console, TIME_NEVER);
		console->repeat = (struct key_repeat){ 0 };
	}
	if (console->prompt.kind)
		answer_prompt(console, input);
	else if (key && !input.pasted &&
		 (!(key->flags & BINDING_NO_REPEAT) ||
		  key_repeat_press(&console->repeat, input.key, console->now_ns)))
		run_key(console, key, input);
}

void screen_draw(struct console *console, struct canvas *canvas)
{
	const struct panel *const waiting[] = { &header_panel, NULL };

	console->key_bar = (struct rect){ .y = -1 };
	if (console_view(console)->updates_at_each_draw)
		update_view(console);
	panels_draw(console->snapshot ? console_view(console)->panels : waiting, console, canvas);
	console->is_stale = false;
}
