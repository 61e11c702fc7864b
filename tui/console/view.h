/*
 * The interface of a view, which is one whole screen of the console: a stack of panels, a private
 * state, and callbacks through which the keys work on it. The views themselves are in views/.
 */
#ifndef CONSOLE_VIEW_H
#define CONSOLE_VIEW_H

#include "qos/detail.h"
#include "widgets/list.h"

struct console;
struct panel;
struct process_row;

/* The views that have is_on_tab set come first. Tab and the keys 1 to 6 go by this order. */
enum view_id {
	VIEW_PROCESSES,
	VIEW_QUEUES,
	VIEW_HARDWARE,
	VIEW_RDMA,
	VIEW_LATENCY,
	VIEW_EVENTS,
	VIEW_PROCESS,
	VIEW_MQD,
	VIEW_GPU,
	VIEW_PORTS,
	VIEW_SOURCES,
	VIEW_HELP,
	VIEW_COUNT
};

struct view {
	const char *name;		   /* shown in the header */
	const struct panel *const *panels; /* from the top down; ends in NULL */
	bool is_on_tab; /* Tab reaches it; other views open on top, and Esc closes them */
	bool has_tags;	/* Space tags rows, so its list's items must be struct process_row */
	bool updates_at_each_draw; /* its rows depend on keys too, not only on the snapshot */
	unsigned details;      /* bits of enum detail: costly data to read while it is on screen */
	void *(*create)(void); /* returns the state that the other callbacks get */
	void (*destroy)(void *state);

	/* Each callback from here on may be NULL. */
	/* Rebuilds the rows, when the view comes on screen and at each snapshot after that. */
	void (*update)(const struct console *console, void *state);
	/* Returns the list that the arrow keys move in. */
	struct list *(*list)(void *state);
	/* If set, Tab calls this and does not leave the view. */
	void (*switch_list)(void *state);
	/* Returns the key bar's label for Tab, in place of "Other list". */
	const char *(*switch_label)(void *state);
	/* Returns the process or job that keys such as s act on, or NULL. */
	const struct process_row *(*target)(const struct console *console, void *state);
	/* Handles Enter. It is called only while enter_label() returns a label. */
	void (*enter)(struct console *console, void *state);
	/* Returns the key bar's label for Enter, or NULL while Enter does nothing. */
	const char *(*enter_label)(void *state);
};

#endif
