/* Which parts make up a monitor: for a live node, a captured tree or the demo. */
#ifndef MONITOR_WIRING_H
#define MONITOR_WIRING_H

#include "base/loop.h"
#include "snapshot/source.h"

struct assembly {
	struct source_context context;
	struct loop *loop;	 /* the control thread's */
	struct source **sources; /* in the order in which they fill a snapshot */
	size_t source_count;
	struct holders *holders; /* NULL for a captured tree */
	struct control *control;
	struct governor *governor; /* never NULL, but off unless asked for */
	struct steering *steering;
	struct demo *demo;
	struct recorder *recorder; /* NULL without --record */
	struct spans *spans;
	struct latency *latency; /* NULL under MONITOR_ACT */
};

/* Takes a zeroed @assembly whose context has all but root_fd and is_live. */
bool assemble_open(struct assembly *assembly, struct error *error);
/* Also after a failed assemble_open(). Nothing may be running the loop or the sources. */
void assemble_close(struct assembly *assembly);

/* From any thread. */
void assemble_observe(struct assembly *assembly, const struct snapshot *snapshot);
void assemble_act(struct assembly *assembly, const struct action *action);

#endif
