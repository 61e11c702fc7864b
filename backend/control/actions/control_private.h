/* What the files of this folder share. All but the first five members belong to the loop. */
#ifndef CONTROL_ACTIONS_CONTROL_PRIVATE_H
#define CONTROL_ACTIONS_CONTROL_PRIVATE_H

#include "control/actions/audit.h"
#include "control/actions/control.h"
#include "control/actions/hold_tracker.h"
#include "control/roles/roles.h"

struct control {
	const struct source_context *context;
	struct loop *loop;
	struct holders *holders;
	struct roles *roles;
	struct hold_tracker tracker;

	struct audit audit;
	const struct snapshot *snapshot;
	struct manual_hold *manual_holds;
	struct pending_resume *resumes;
	control_resume_fn *tell_resume;
	void *resume_context;
};

#endif
