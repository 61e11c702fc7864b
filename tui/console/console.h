/*
 * The console's state. Snapshots, keys and time go in; a picture and actions come out. It knows
 * neither curses nor the monitor: session.c joins it to those.
 */
#ifndef CONSOLE_CONSOLE_H
#define CONSOLE_CONSOLE_H

#include "console/key_repeat.h"
#include "qos/action.h"
#include "qos/player.h"
#include "qos/settings.h"
#include "tables/history.h"
#include "tables/rows.h"
#include "views/views.h"
#include "widgets/prompt.h"

struct console_backend {
	void (*act)(void *context, const struct action *action);
	void *context;
	struct player *player; /* in place of the two above, for a recording */
};

typedef void prompt_handler(struct console *console, enum prompt_outcome outcome);

struct console {
	const struct settings *settings;
	struct console_backend backend;

	const struct snapshot *snapshot; /* NULL until the first */
	int64_t received_ns, now_ns;
	struct rows rows;
	struct history history;
	struct player_status played;

	void *view_states[VIEW_COUNT];
	enum view_id trail[VIEW_COUNT]; /* the views that Esc goes back through */
	size_t depth;			/* the place in it of the one on screen */
	struct process_id inspected;	/* by the view of one process */
	uint32_t inspected_queue;	/* within that */
	int inspected_gpu;
	size_t charted; /* counts through the latency series */

	struct prompt prompt;
	prompt_handler *answer;
	struct action *plan; /* what the prompt asks about, fixed when it opened */
	size_t plan_count;
	struct key_repeat repeat;
	bool awaits_outcome;

	struct rect key_bar;
	bool is_stale;	    /* the picture is */
	bool wants_repaint; /* of the whole terminal */
	bool has_quit, leaves_holds;
};

struct console *console_new(const struct settings *settings, struct console_backend backend);
void console_free(struct console *console);

/* Comes before each of the next two. */
void screen_advance(struct console *console, int64_t now_ns);
/* Takes over the reference. */
void console_set_snapshot(struct console *console, const struct snapshot *snapshot);
void screen_handle_input(struct console *console, struct input_event input);

/* When screen_advance() next has something to do. */
int64_t screen_due_ns(const struct console *console);
/* False while a key press waits, since it must act on what was on screen. */
bool console_wants_snapshot(const struct console *console);
/* Whether snapshots have stopped coming. */
bool console_snapshot_is_overdue(const struct console *console);

/* On a blank canvas. */
void screen_draw(struct console *console, struct canvas *canvas);

/* For keys and views. */
const struct view *console_view(const struct console *console);
void *console_view_state(const struct console *console);
/* That has the keys; NULL if the view has none. */
struct list *console_list(const struct console *console);
/* What keys act on; NULL if nothing. */
const struct process_row *console_target(const struct console *console);
/* A view that is on Tab starts a new trail. */
void console_open_view(struct console *console, enum view_id id);
void console_go_back(struct console *console);
/* Adds a line to the events. */
PRINTF_LIKE(3)
void console_add_event(struct console *console, enum event_level level, const char *format, ...);

#endif
