/*
 * A node has only one governor, however many gputop-qos programs run on it. The program that holds
 * the governor lock (governor_lock.h) runs it, and serves requests about it on the admin socket
 * (admin_server.h). Any other program follows that one: it shows its status, and forwards the
 * operator's on and off to it (follower.h). This file picks the part to play, and routes actions to
 * the right governor.
 */
#ifndef CONTROL_ADMIN_ADMIN_H
#define CONTROL_ADMIN_ADMIN_H

#include "control/admin/admin_server.h"
#include "control/governor/governor.h"

/*
 * Call this before the governor gets any other watcher, so that a console takes the lock first. It
 * fails in the daemon if another program has the lock.
 */
struct admin *admin_open(const struct source_context *context, struct loop *loop,
			 struct governor *governor, struct error *error);
/* Call this after the control thread and the sampler have stopped. It also frees the source. */
void admin_close(struct admin *admin);

/*
 * Returns whether @path is a FIFO from which another program's governor reads latencies. It asks
 * that program, which can take two seconds, so it is for start-up only.
 */
bool admin_owner_reads_fifo(const char *path);

/* Returns the source "governor", which must run after those of our own governor and latency. */
struct source *admin_source(struct admin *admin);
/* Hands the newest snapshot to the server, on the control thread. The sampler calls this. */
void admin_observe(struct admin *admin, const struct snapshot *snapshot);

/* Has @listener called for each request to reload. Call this before the control thread starts. */
void admin_watch_reloads(struct admin *admin, admin_reload_fn *listener, void *context);

/* Passes an operator's resume to the node's governor. It is a control_resume_fn for an admin. */
void admin_note_resume(void *context, pid_t pid);

/* The next two open the lock's file, so they are for any thread but the control thread. */

/* Returns whether another program runs the node's governor. */
bool admin_is_following(const struct admin *admin);
/* Passes ACTION_GOVERNOR_ON or ACTION_GOVERNOR_OFF to the node's governor. */
void admin_act(struct admin *admin, const struct action *action);

#endif
