#include "helpers/hold/suspend_hazards.h"

#include "helpers/hold/watchdog.h"
#include "node/kfd/suspend_guard.h"

static struct suspend_guard *get_guard(int root_fd, pid_t pid)
{
	static struct suspend_guard guard;

	if (!guard.table.only_pid) {
		suspend_guard_init(&guard, root_fd, pid);
		guard.before_blocking = watchdog_extend;
	}
	return &guard;
}

struct hold_outcome suspend_hazards_check(int root_fd, pid_t pid)
{
	return suspend_guard_check(get_guard(root_fd, pid));
}

struct hold_outcome suspend_hazards_check_contexts(int root_fd, pid_t pid)
{
	return suspend_guard_check_contexts(get_guard(root_fd, pid));
}
