#ifndef CONSOLE_VIEW_H
#define CONSOLE_VIEW_H

#include "qos/detail.h"
#include "widgets/list.h"

struct console;
struct panel;
struct process_row;

/* Tab goes through them in this order. */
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
	const char *name;
	const struct panel *const *panels; /* from the top down; ends in NULL */
	bool is_on_tab; /* others open on top of one, with a fresh state, and Esc leaves them */
	bool has_tags;	/* its list's items are process rows */
	bool updates_at_each_draw; /* for what follows the keys too */
	unsigned details;	   /* enum detail: what the monitor reads while it is on screen */
	void *(*create)(void);
	void (*destroy)(void *state);

	/* The rest may be NULL. */
	/* At each snapshot while it is on screen, and when it comes on screen. */
	void (*update)(const struct console *console, void *state);
	struct list *(*list)(void *state);
	void (*switch_list)(void *state);
	const char *(*switch_label)(void *state); /* if what Tab switches is no list */
	const struct process_row *(*target)(const struct console *console, void *state);
	void (*enter)(struct console *console, void *state);
	const char *(*enter_label)(void *state); /* NULL while Enter does nothing */
};

#endif
