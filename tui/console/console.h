/*
 * The state of the interactive console: the snapshot on screen, the history, the open views and the
 * open prompt. Key handlers (keys/) change it, and panels and views draw from it. screen/ drives
 * it.
 *
 * It knows neither curses nor the monitor, so tests can run it on snapshots and a clock of their
 * own. All of it belongs to the main thread.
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
#include "tables/series_order.h"
#include "widgets/prompt.h"

/* The backend is what keys act on: a live node through @act, or a recording through @player. */
struct console_backend {
	void (*act)(void *context, const struct action *action); /* queues it and returns at once */
	void *context;
	struct player *player; /* NULL unless a recording is played; @act is then never called */
	bool lacks_root;       /* the node is a real one, and this user may only watch it */
};

/* A handler is called when its prompt is edited, accepted or cancelled. */
typedef void prompt_handler(struct console *console, enum prompt_outcome outcome);

struct console {
	const struct settings *settings;
	struct console_backend backend;

	const struct snapshot *snapshot; /* NULL until the first one arrives */
	int64_t received_ns;		 /* when that snapshot arrived */
	int64_t now_ns;			 /* the time given to the last screen_advance() */
	struct rows rows;
	struct history history;
	struct player_status playback; /* the position in the recording, if one is played */

	const struct view *const *views; /* indexed by enum view_id, as is view_states */
	void *view_states[VIEW_COUNT];
	enum view_id view_stack[VIEW_COUNT]; /* the open views; Esc goes back through them */
	size_t view_depth;		     /* the index in view_stack of the view on screen */
	struct process_id inspected;	     /* the process of the Process and MQD views */
	uint32_t inspected_queue;	     /* the MQD view's queue, from queue_rows_key() */
	int inspected_gpu;		     /* the index of the GPU view's GPU */
	struct series_order series_order;    /* the latency series, the worst first */
	size_t chart_offset; /* how often m was pressed, to chart the next latency series */

	struct prompt prompt;
	prompt_handler *on_prompt_result;
	/*
	 * These are the actions that the open prompt asks about. They are fixed when it opens, so
	 * that a later snapshot cannot change what "y" does.
	 */
	struct action *pending_actions;
	size_t pending_count;
	struct key_repeat repeat;
	bool awaits_outcome; /* an action was sent, and no snapshot with an event has come since */

	struct rect key_bar, view_bar; /* where they were last drawn, for mouse clicks */
	bool needs_redraw;	       /* something that is on screen has changed */
	bool wants_repaint; /* the terminal may be garbled, so every cell must be sent again */
	bool has_quit;
	bool leaves_holds; /* Q was pressed while we had holds, which will outlast us */
};

/* Creates a console that shows the first view. @settings and @views must outlive it. */
struct console *console_new(const struct settings *settings, struct console_backend backend,
			    const struct view *const *views);
void console_free(struct console *console);

/*
 * Makes @snapshot the one on screen, and takes over the caller's reference. Call screen_advance()
 * first, so that the time of its arrival is right.
 */
void console_set_snapshot(struct console *console, const struct snapshot *snapshot);

/*
 * Returns false while a key press is delayed (key_repeat.h), because that press must act on the
 * snapshot that was on screen.
 */
bool console_wants_snapshot(const struct console *console);
/* Returns whether snapshots have stopped coming, which the header then shows. */
bool console_snapshot_is_overdue(const struct console *console);
/* Returns the time at which the next snapshot becomes overdue. */
int64_t console_overdue_from_ns(const struct console *console);

/* These return the view that is on screen, and its private state. */
enum view_id console_view_id(const struct console *console);
const struct view *console_view(const struct console *console);
void *console_view_state(const struct console *console);
/* Returns the list that the arrow keys move in, or NULL if the view has none. */
struct list *console_list(const struct console *console);
/* Returns the process or job that keys such as s act on, or NULL if there is none. */
const struct process_row *console_target(const struct console *console);
/*
 * Shows a view. One that Tab cycles through replaces the whole stack. Any other opens on top of the
 * stack with a fresh state; if it is already open, the views above it are closed.
 */
void console_open_view(struct console *console, enum view_id id);
/* Closes the top view, unless it is the only one. */
void console_go_back(struct console *console);
/* Has the view on screen rebuild its rows from the current snapshot. */
void console_update_view(struct console *console);

/* Shows a message among the events. It stays in this console: it is neither logged nor recorded. */
PRINTF_LIKE(3)
void console_add_event(struct console *console, enum event_level level, const char *format, ...);

/* Returns false if the console is read-only: under --readonly, --root or --replay. */
bool console_can_act(const struct console *console);
/*
 * Starts a key's action: clears the pending actions, and returns console_can_act(). If that is
 * false, it also shows why.
 */
bool console_check_can_act(struct console *console);

/* Returns what queue_rows_fill() needs from the console. */
struct queue_row_context console_queue_context(const struct console *console);
/* Opens the MQD view on the queue of @row. */
void console_inspect_queue(struct console *console, const struct queue_row *row);
/* Returns the queue that the MQD view is open on, or NULL if it has gone. */
const struct queue *console_inspected_queue(const struct console *console);

#endif
