/*
 * Finds out whether a hold will outlast the `suspend` that made it. Its holders leave the caller's
 * cgroup if they may. One that may not is ended with that cgroup's unit, step or container.
 */
#ifndef TOOLS_ONESHOT_CALLER_CGROUP_H
#define TOOLS_ONESHOT_CALLER_CGROUP_H

#include "control/actions/hold_plan.h"

enum caller_cgroup {
	CALLER_CGROUP_HAS_NO_HOLDER, /* or is the machine's top cgroup, or cannot be read */
	CALLER_CGROUP_HAS_OTHERS,    /* it has a holder, and lasts as long as its other processes */
	CALLER_CGROUP_ENDS_WITH_CALLER,
};

/* Only the holders of the processes in @plans count as holders. */
enum caller_cgroup caller_cgroup_inspect(int root_fd, pid_t caller, const struct hold_plan *plans,
					 size_t plan_count);

#endif
