/* What the files of this folder share. All but the first five members belong to the loop. */
#ifndef CONTROL_ACTIONS_STATE_H
#define CONTROL_ACTIONS_STATE_H

#include "control/actions/control.h"
#include "control/actions/journal.h"
#include "control/actions/timeline.h"
#include "control/roles/roles.h"

struct control {
	const struct source_context *context;
	struct loop *loop;
	struct holders *holders;
	struct roles *roles;
	struct timeline timeline;

	struct journal journal;
	const struct snapshot *snapshot;
	struct placement *placements;
	struct resumption *resumptions;
	control_resume_fn *tell_resume;
	void *resume_context;
};

#endif
