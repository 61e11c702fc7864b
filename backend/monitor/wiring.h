/* Which parts make up a monitor: for a live node, a captured tree or the demo. */
#ifndef MONITOR_WIRING_H
#define MONITOR_WIRING_H

#include "base/loop.h"
#include "snapshot/source.h"

struct wiring {
	struct source_context context;
	struct loop *loop;	 /* the control thread's */
	struct source **sources; /* in the order in which they fill a snapshot */
	size_t source_count;
	struct holders *holders; /* NULL for a captured tree */
	struct control *control;
	struct governor *governor; /* never NULL, but off unless asked for */
	struct admin *admin;
	struct demo *demo;
	struct recorder *recorder; /* NULL without --record */
	struct hold_history *hold_history;
	struct latency *latency; /* NULL under MONITOR_ACT */
};

/* Takes a zeroed @assembly whose context has all but root_fd and is_live. */
bool wiring_open(struct wiring *wiring, struct error *error);
/* Also after a failed wiring_open(). Nothing may be running the loop or the sources. */
void wiring_close(struct wiring *wiring);

/* From any thread. */
void wiring_observe(struct wiring *wiring, const struct snapshot *snapshot);
void wiring_act(struct wiring *wiring, const struct action *action);

#endif
