/*
 * Opens the parts of the backend and connects them to each other, for a live node, a captured tree
 * or the demo. It starts no thread of its own: monitor.c runs the parts on two threads, and the
 * `suspend` and `resume` commands run them on their main thread.
 */
#ifndef MONITOR_WIRING_H
#define MONITOR_WIRING_H

#include "base/loop.h"
#include "qos/monitor.h"
#include "snapshot/source.h"

struct wiring {
	const struct mode_profile *profile;
	struct source_context context;
	struct arena settings_arena; /* holds context.settings */
	struct loop *loop;	     /* the control thread runs this */
	struct source **sources;     /* in the order in which they fill a snapshot */
	size_t source_count;
	struct holders *holders; /* NULL for a captured tree */
	struct control *control;
	struct governor *governor; /* always there, but off unless it was asked for */
	struct admin *admin;
	struct services *services;
	struct demo *demo;		/* NULL without --demo */
	struct history_writer *history; /* NULL unless this is `serve`, and it keeps one */
	struct recorder *recorder;	/* NULL without --record */
	struct reload *reload;		/* NULL unless this is `serve`; monitor.c opens it */
	struct hold_history *hold_history;
	struct latency *latency;       /* NULL for the commands that only suspend or resume */
	struct serve_view *serve_view; /* NULL unless another user than root watches a live node */
};

/* Opens the parts that @mode needs. @settings, @clock and @events must outlive @wiring. */
bool wiring_open(struct wiring *wiring, const struct settings *settings, enum monitor_mode mode,
		 const struct clock *clock, struct events *events, struct error *error);
/*
 * Closes the parts, which ends this program's holds. It is needed after a failed wiring_open() too.
 * No thread may be running the loop or sampling. The events that no snapshot has got, including
 * those of the closing itself, are added to @last_events unless that is NULL.
 */
void wiring_close(struct wiring *wiring, struct snapshot *last_events);

/* Returns a request for a sample now, with the timeout that suits the mode and no details. */
struct sample_request wiring_sample_request(const struct wiring *wiring);

/*
 * Runs every source, posts the snapshot to the loop for the parts that act on it, and returns it
 * for the caller to release. With @moves_events the queued events go into the snapshot. Only one
 * thread may sample.
 */
const struct snapshot *wiring_sample(struct wiring *wiring, const struct sample_request *request,
				     bool moves_events);

#endif
