/* Turns the wish to hold a process into the terms of a claim on its job, or into a refusal. */
#ifndef CONTROL_ACTIONS_HOLD_PLAN_H
#define CONTROL_ACTIONS_HOLD_PLAN_H

#include "control/actions/control_private.h"
#include "control/actions/job.h"

struct hold_plan {
	pid_t pid; /* the one that was named */
	struct job_title title;
	struct process_id processes[HOLDERS_MAX_PROCESSES];
	size_t count;
	int64_t limit_ns;
	bool stalls_peers;
	bool may_stall_peers; /* also if its QPs are unknown */
};

bool control_check_caller(const struct control *control, struct error *error);
/* The target in the last snapshot, provided that it is still the same process. */
const struct process *control_find_process(const struct control *control, struct process_id target,
					   struct error *error);

/* Reads the node's roles afresh, and touches nothing. */
bool hold_plan_make(struct control *control, const struct action *action, struct hold_plan *plan,
		    struct error *error);

#endif
