/* What the files of this folder share. All but the first five members belong to the loop. */
#ifndef CONTROL_STATE_H
#define CONTROL_STATE_H

#include "control/control.h"
#include "control/journal.h"
#include "control/roles.h"
#include "control/timeline.h"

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
