/* The bands that views stack up. Each is a file in this folder. */
#ifndef PANELS_PANELS_H
#define PANELS_PANELS_H

#include "console/console.h"
#include "widgets/layout.h"
#include "widgets/pen.h"

struct panel {
	struct height_request (*measure)(const struct console *console, int width);
	/* Called only with at least one row. */
	void (*draw)(struct console *console, struct canvas *canvas, struct rect area);
	int priority; /* on a short screen, the lowest goes first */
	bool fills;   /* takes the rows that are left over */
};

extern const struct panel header_panel, gpus_panel, processes_panel, latency_panel, rdma_panel,
	sources_panel, events_panel, process_summary_panel, key_bar_panel;
extern const struct panel governor_panel;
extern const struct panel waiting_peers_panel;

/* Only what has just happened, for views that need their rows. */
extern const struct panel last_event_panel;

/* @panels ends in NULL. */
void panels_draw(const struct panel *const *panels, struct console *console, struct canvas *canvas);
/* For a list that is of use once it shows @useful rows. */
struct height_request panels_measure_list(const struct list *list, int useful);

/* 0 if no key is there. */
int key_bar_key_at(const struct console *console, int x);

/* For a view's own panel, since the view knows the queue. @queue may be NULL. */
struct height_request mqd_measure(const struct queue *queue, int width);
void mqd_draw_age(struct pen *pen, const struct mqd *mqd);
void mqd_draw(const struct snapshot *snapshot, const struct queue *queue, struct canvas *canvas,
	      struct rect area);

#endif
