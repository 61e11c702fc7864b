/* The state that the files of this folder share. Other folders use the accessors in control.h. */
#ifndef CONTROL_ACTIONS_CONTROL_PRIVATE_H
#define CONTROL_ACTIONS_CONTROL_PRIVATE_H

#include <sys/queue.h>

#include "control/actions/control.h"
#include "control/actions/hold_tracker.h"
#include "control/actions/planner.h"
#include "control/actions/preflight.h"

struct control {
	/* These are set at the opening, and any thread may use them. */
	const struct source_context *context;
	struct loop *loop;
	struct holders *holders;
	struct roles *roles;
	struct audit audit;
	struct hold_tracker tracker;
	struct caller_facts caller; /* kept, since finding them out reads /proc */

	/* The sampling thread owns this: the version of the rules behind its latest snapshot. */
	uint64_t sampled_roles_version;

	/* The control thread owns the rest. */
	const struct snapshot *snapshot;
	struct planner *planner;   /* for tasks that use roles, which may take any time */
	struct planner *inspector; /* for tasks that read only /proc and the holders' status */
	LIST_HEAD(, manual_hold) manual_holds;
	LIST_HEAD(, pending_resume) resumes;
	control_resume_fn *resume_listener;
	void *resume_context;
	control_failure_fn *failure_listener;
	void *failure_context;
};

/* Calls the listener of control_watch_failures(), if there is one. */
void control_notify_failure(struct control *control, enum status status);

#endif
