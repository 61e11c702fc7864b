#include "helpers/hold/suspend_hazards.h"

#include "helpers/hold/watchdog.h"
#include "node/kfd/suspend_guard.h"

struct hold_outcome suspend_hazards_check(int root_fd, pid_t pid)
{
	static struct suspend_guard guard;

	if (!guard.table.only_pid) {
		suspend_guard_init(&guard, root_fd, pid);
		guard.before_blocking = watchdog_extend;
	}
	return suspend_guard_check(&guard);
}
