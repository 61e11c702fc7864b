/*
 * A panel is a horizontal band of the screen, and a view (views/) is a stack of them. Each panel
 * says how many rows it would like, widgets/layout.h divides the screen, and each then draws in the
 * area that it got. This folder has the panels that the main screen or several views use, one to a
 * file.
 */
#ifndef PANELS_PANELS_H
#define PANELS_PANELS_H

#include "console/console.h"
#include "widgets/layout.h"
#include "widgets/pen.h"

struct panel {
	/* Returns the heights that the panel would like on a screen of @width cells. */
	struct height_request (*measure)(const struct console *console, int width);
	/*
	 * Draws the panel in @area, which may have fewer rows than it asked for at TIER_LEAST. A
	 * panel with no height is not drawn, so this need not handle a case in which measure() asks
	 * for no rows, unless the panel sets @fills.
	 */
	void (*draw)(struct console *console, struct canvas *canvas, struct rect area);
	/* The higher number wins: within each tier, that panel gets its rows first. */
	int priority;
	/* The first panel of a view that sets this also gets the rows that are left over. */
	bool fills;
};

extern const struct panel header_panel, gpus_panel, processes_panel, latency_panel, rdma_panel,
	sources_panel, events_panel, process_summary_panel, key_bar_panel;
extern const struct panel kernels_panel;
extern const struct panel governor_panel;
extern const struct panel waiting_peers_panel;
extern const struct panel verdicts_panel;

/*
 * This variant of events_panel takes rows only after a recent event, for views that are short of
 * room.
 */
extern const struct panel last_event_panel;

/*
 * Lays out and draws @panels, which ends in NULL, on the whole canvas. There may be at most
 * LAYOUT_MAX_BANDS of them.
 */
void panels_draw(const struct panel *const *panels, struct console *console, struct canvas *canvas);
/* Returns the heights for a list with a heading, which is useful once it shows @useful rows. */
struct height_request panels_measure_list(const struct list *list, int useful);

/* Returns the code of the key that the key bar shows at column @x, or 0 if there is none. */
int key_bar_key_at(const struct console *console, int x);

/* Draws the numbered names of the views, which are the header's second row. */
void view_bar_draw(struct console *console, struct canvas *canvas, struct rect area);
/* Returns the key that opens the view whose name is at column @x, or 0 if there is none. */
int view_bar_key_at(const struct console *console, int x);

/*
 * These measure and draw a queue's MQD. A view wraps them in a panel of its own, because only the
 * view knows which queue is meant. mqd_measure() accepts NULL for @queue, and then asks for no
 * rows.
 */
struct height_request mqd_measure(const struct queue *queue, int width);
void mqd_draw_age(struct pen *pen, const struct mqd *mqd);
void mqd_draw(const struct snapshot *snapshot, const struct queue *queue, struct canvas *canvas,
	      struct rect area);

#endif
