/* One governor a node: a program either has the seat and answers, or follows whoever has it. */
#ifndef CONTROL_ADMIN_ADMIN_H
#define CONTROL_ADMIN_ADMIN_H

#include "control/governor/governor.h"

/*
 * Before the governor's other watchers, and before the latency sources: it may point @context at
 * settings without those that the seat's owner reads. Fails for a second serve.
 */
struct admin *admin_open(const struct source_context *context, struct loop *loop,
			 struct governor *governor, struct error *error);
/* After the loop's thread has stopped, and after all that reads the settings. */
void admin_close(struct admin *admin);

bool admin_owner_reads_fifo(const char *path);

/* It runs after the governor's and the latency's. */
struct source *admin_source(struct admin *admin);

/* A control_resume_fn, for whichever governor runs the node. */
void admin_note_resume(void *context, pid_t pid);

/* These three from any thread. */
bool admin_is_following(const struct admin *admin);
void admin_observe(struct admin *admin, const struct snapshot *snapshot);
/* ACTION_GOVERNOR_ON or ACTION_GOVERNOR_OFF, for whichever governor runs the node. */
void admin_act(struct admin *admin, const struct action *action);

#endif
