#include "keys/replay_keys.h"

#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/player.h"
#include "qos/text.h"
#include "qos/time_text.h"
#include "qos/units.h"
#include "tables/format.h"

#define SKIP_MS (60 * MS_PER_S)
#define LONG_SKIP_MS (15 * SKIP_MS)

void replay_advance(struct console *console)
{
	struct player *player = console->backend.player;
	struct player_status before = console->playback;

	if (player_status(player).jumps != before.jumps) {
		history_release(&console->history);
		history_init(&console->history, console->history.bin_ms);
	}
	for (const struct snapshot *next; (next = player_next_measured(player, console->now_ns));)
		console_set_snapshot(console, next);
	console->playback = player_status(player);
	if (console->playback.damaged_lines > before.damaged_lines)
		console_add_event(console, EVENT_WARNING,
				  "passed over a damaged line of the recording: %s",
				  console->playback.damage);
}

/* Returns the player. On a live node it shows a hint, and returns NULL. */
static struct player *require_player(struct console *console)
{
	if (!console->backend.player)
		console_add_event(console, EVENT_INFO, "that key steers a recording; see --replay");
	return console->backend.player;
}

void replay_pause(struct console *console, struct input_event input)
{
	(void)input;
	if (require_player(console))
		player_pause(console->backend.player,
			     !player_status(console->backend.player).is_paused);
}

void replay_step(struct console *console, struct input_event input)
{
	if (!require_player(console))
		return;
	player_step(console->backend.player, input.key == '.');
	replay_advance(console);
}

static void seek_to_time(struct console *console, int64_t time_ms)
{
	player_seek(console->backend.player, time_ms);
	replay_advance(console);
}

void replay_skip(struct console *console, struct input_event input)
{
	int64_t distance_ms = input.key == '[' || input.key == ']' ? SKIP_MS : LONG_SKIP_MS;
	int direction = input.key == ']' || input.key == '}' ? 1 : -1;

	if (!require_player(console))
		return;
	int64_t from_ms = console->snapshot->time_ms;

	seek_to_time(console, from_ms + direction * distance_ms);
	/*
	 * A seek into a gap of the recording lands on the snapshot after the gap, which is where we
	 * were. Step back by one snapshot instead, so that the key still makes progress.
	 */
	if (direction < 0 && console->snapshot->time_ms == from_ms) {
		bool was_paused = console->playback.is_paused;

		player_step(console->backend.player, false);
		player_pause(console->backend.player, was_paused);
		replay_advance(console);
	}
}

void replay_next_event(struct console *console, struct input_event input)
{
	bool forward = input.key == 'n';

	if (!require_player(console))
		return;
	enum player_search outcome = player_seek_event(console->backend.player, forward);

	replay_advance(console);
	if (outcome == PLAYER_FOUND_NONE)
		console_add_event(console, EVENT_INFO, "the recording has no %s event",
				  forward ? "later" : "earlier");
	else if (outcome == PLAYER_GAVE_UP)
		console_add_event(console, EVENT_INFO, "no event as far as here; %c searches on",
				  input.key);
}

/*
 * Accepts a duration from the start, a date and time, or a time of day. A time of day is on the day
 * on screen, unless the recording covers that time only on its first or last day.
 */
static bool parse_time(const struct console *console, const char *text, int64_t *time_ms)
{
	const struct player_status *playback = &console->playback;
	const int64_t days_ms[] = { console->snapshot->time_ms, playback->first_ms,
				    playback->last_ms, console->snapshot->time_ms };
	struct error ignored;

	if (units_parse_duration(text, time_ms, &ignored)) {
		*time_ms = playback->first_ms + *time_ms / NS_PER_MS;
		return true;
	}
	if (time_text_parse_local(text, "%Y-%m-%d %H:%M", playback->first_ms, time_ms))
		return true;
	for_each(day_ms, days_ms, ARRAY_SIZE(days_ms)) {
		if (!time_text_parse_local(text, "%H:%M", *day_ms, time_ms))
			return false;
		if (*time_ms >= playback->first_ms && *time_ms <= playback->last_ms)
			break;
	}
	return true;
}

static void handle_go_to_result(struct console *console, enum prompt_outcome outcome)
{
	int64_t time_ms;

	if (outcome != PROMPT_ACCEPTED)
		return;
	if (!parse_time(console, text_trim(console->prompt.text), &time_ms)) {
		console_add_event(console, EVENT_WARNING,
				  "'%.40s' is no time; give 14:05, 2026-03-01 14:05:30 or 90m",
				  console->prompt.text);
		return;
	}
	int64_t first_ms = console->playback.first_ms, last_ms = console->playback.last_ms;

	seek_to_time(console, time_ms);
	if (time_ms < first_ms - first_ms % MS_PER_S || time_ms > last_ms)
		console_add_event(console, EVENT_WARNING,
				  "the recording runs only from %s %s to %s %s",
				  format_date(first_ms).text, format_clock(first_ms).text,
				  format_date(last_ms).text, format_clock(last_ms).text);
}

void replay_go_to(struct console *console, struct input_event input)
{
	(void)input;
	if (!require_player(console))
		return;
	prompt_open(&console->prompt, PROMPT_TEXT, "Go to (14:05, or 90m from the start):");
	console->on_prompt_result = handle_go_to_result;
}

const char *replay_pause_label(const struct console *console)
{
	if (!console->backend.player || console->playback.is_at_end)
		return NULL;
	return player_status(console->backend.player).is_paused ? "Play" : "Pause";
}

const char *replay_step_label(const struct console *console)
{
	return console->backend.player ? "Step" : NULL;
}

const char *replay_skip_label(const struct console *console)
{
	return console->backend.player ? "Skip" : NULL;
}

const char *replay_next_event_label(const struct console *console)
{
	return console->backend.player ? "Event" : NULL;
}

const char *replay_go_to_label(const struct console *console)
{
	return console->backend.player ? "Go to" : NULL;
}

const char *replay_format_position(const struct console *console, char *buffer, size_t size)
{
	struct player_status status = player_status(console->backend.player);
	const char *state = status.is_at_end ? " end" : status.is_paused ? " paused" : "";

	return text_format(buffer, size, " REPLAY %s/%s%s ",
			   units_stopwatch(console->snapshot->time_ms - status.first_ms).text,
			   units_stopwatch(status.last_ms - status.first_ms).text, state);
}
