/*
 * The console's state. Snapshots, keys and time go in; a picture and actions come out. It knows
 * neither curses nor the monitor: session.c joins it to those.
 */
#ifndef CONSOLE_CONSOLE_H
#define CONSOLE_CONSOLE_H

#include "console/key_repeat.h"
#include "console/view.h"
#include "qos/action.h"
#include "qos/player.h"
#include "qos/settings.h"
#include "tables/history.h"
#include "tables/queue_rows.h"
#include "tables/rows.h"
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
	struct player_status playback;

	const struct view *const *views;
	void *view_states[VIEW_COUNT];
	enum view_id view_stack[VIEW_COUNT]; /* the views that Esc goes back through */
	size_t view_depth;		     /* the place in it of the one on screen */
	struct process_id inspected;	     /* by the view of one process */
	uint32_t inspected_queue;	     /* within that */
	int inspected_gpu;
	size_t chart_offset; /* counts through the latency series */

	struct prompt prompt;
	prompt_handler *on_prompt_result;
	struct action *pending_actions; /* what the prompt asks about, fixed when it opened */
	size_t pending_count;
	struct key_repeat repeat;
	bool awaits_outcome;

	struct rect key_bar;
	bool needs_redraw;  /* the picture is */
	bool wants_repaint; /* of the whole terminal */
	bool has_quit, leaves_holds;
};

struct console *console_new(const struct settings *settings, struct console_backend backend,
			    const struct view *const *views);
void console_free(struct console *console);

/* Takes over the reference. */
void console_set_snapshot(struct console *console, const struct snapshot *snapshot);

/* False while a key press waits, since it must act on what was on screen. */
bool console_wants_snapshot(const struct console *console);
/* Whether snapshots have stopped coming. */
bool console_snapshot_is_overdue(const struct console *console);
int64_t console_overdue_from_ns(const struct console *console);

/* For keys and views. */
enum view_id console_view_id(const struct console *console);
const struct view *console_view(const struct console *console);
void *console_view_state(const struct console *console);
/* That has the keys; NULL if the view has none. */
struct list *console_list(const struct console *console);
/* What keys act on; NULL if nothing. */
const struct process_row *console_target(const struct console *console);
/* A view that is on Tab starts a new trail. */
void console_open_view(struct console *console, enum view_id id);
void console_go_back(struct console *console);
void console_update_view(struct console *console);

/* Adds a line to the events. */
PRINTF_LIKE(3)
void console_add_event(struct console *console, enum event_level level, const char *format, ...);

bool console_can_act(const struct console *console);
bool console_check_can_act(struct console *console);

struct queue_row_context console_queue_context(const struct console *console);
void console_inspect_queue(struct console *console, const struct queue_row *row);
const struct queue *console_inspected_queue(const struct console *console);

#endif
