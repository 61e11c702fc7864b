/*
 * Carries out the operator's actions: suspend, resume, extend and set a role. It checks that an
 * action is allowed, passes it to the holders, and reports the outcome as an event. The governor
 * and the gate build on it, and reach what they share with it through the accessors below.
 *
 * Unless its comment says otherwise, a function belongs to the control thread, which is the one
 * that runs the loop. Requests wait on that thread, so whatever reads a file or runs a regex goes
 * to a worker (planner.h).
 */
#ifndef CONTROL_ACTIONS_CONTROL_H
#define CONTROL_ACTIONS_CONTROL_H

#include "base/loop.h"
#include "control/actions/audit.h"
#include "control/roles/roles.h"
#include "hold/client/holders.h"
#include "latency/store/hold_history.h"
#include "qos/action.h"
#include "snapshot/source.h"

/*
 * Call this before the control thread starts. Without @holders every action is refused.
 * @hold_history may be NULL. It fails on a bad MATCH in the settings.
 */
struct control *control_open(const struct source_context *context, struct loop *loop,
			     struct holders *holders, struct hold_history *hold_history,
			     struct error *error);
/*
 * Starts the actions that are still queued once the control thread has stopped. Call it while the
 * listeners still exist. It does not wait for the planner thread.
 */
void control_flush(struct control *control);
/* Call this after the control thread has stopped, and before the holders are destroyed. */
void control_close(struct control *control);

/* Hands over a new snapshot, which later actions go by. The thread that made it calls this. */
void control_observe(struct control *control, const struct snapshot *snapshot);
/* Queues an action, from any thread. A later action on the same job overrides an earlier one. */
void control_act(struct control *control, const struct action *action);

/* What these return never changes, so any thread may call them. */
const struct source_context *control_context(const struct control *control);
struct loop *control_loop(const struct control *control);
struct holders *control_holders(const struct control *control); /* NULL for a captured tree */
struct audit *control_audit(struct control *control);
struct roles *control_roles(const struct control *control);

/* Returns the newest snapshot, or an empty one before the first. It lasts until the loop goes on.
 */
const struct snapshot *control_snapshot(const struct control *control);

/* Refuses if this program may not act, as under --readonly or without root. Any thread may ask. */
bool control_check_caller(const struct control *control, struct error *error);

/* Records whether the governor is holding its jobs, for splitting the latencies by that. */
void control_set_governed_states(struct control *control, const struct offline_states *states);

/* Queues roles_infer(), and then brings the next snapshot forward. @origin must be a constant. */
void control_infer_online(struct control *control, const char *origin,
			  const struct process_id *processes, size_t count);

/* Returns whether a worker still has a result to deliver, such as a hold plan. */
bool control_is_planning(const struct control *control);

/* Has @listener called when an operator resumes a job, held or not. A @pid of 0 is every job. */
typedef void control_resume_fn(void *context, pid_t pid);
void control_watch_resumes(struct control *control, control_resume_fn *listener, void *context);

/* Has @listener called when an action is refused or fails, or a hold ends without being asked to.
 */
typedef void control_failure_fn(void *context, enum status status);
void control_watch_failures(struct control *control, control_failure_fn *listener, void *context);

/* Raises the event "cannot VERB PID: ...", and calls that listener. @pid may be 0. */
void control_report_failure(struct control *control, const char *verb, pid_t pid,
			    const struct error *error);

#endif
