#include "node/kfd/rls_guard.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>

#include "qos/memory.h"
#include "qos/text.h"

/* The wait is bounded, because the program whose turn it is may have been stopped. */
#define TURN_TRIES 500
#define TURN_PAUSE_MS 2

enum rls_access rls_guard_choose_access(const struct topology *topology)
{
	size_t with_runlist = 0, without = 0;

	if (!topology->is_listed || topology->problem[0])
		return RLS_IN_TURN;
	for_each(node, topology->nodes, topology->count) {
		with_runlist += node->gpu.scheduler == SCHEDULER_CPSCH;
		without += node->gpu.scheduler == SCHEDULER_MES ||
			   node->gpu.scheduler == SCHEDULER_NONE;
	}
	if (with_runlist == topology->count)
		return RLS_ANY_TIME;
	return without == topology->count ? RLS_NEVER : RLS_IN_TURN;
}

/* The lock is on the kernel's file itself, which all containers share and only root can open. */
static bool wait_for_turn(int fd, struct read_status *status)
{
	for (int tries = 1; flock(fd, LOCK_EX | LOCK_NB) != 0; tries++) {
		if (errno != EWOULDBLOCK || tries == TURN_TRIES) {
			text_format(
				status->reason, sizeof(status->reason),
				"skipped, as two reads at once could crash the kernel (a driver "
				"bug), and its lock is not to be had: %s",
				errno == EWOULDBLOCK ? "lslocks shows who keeps it"
						     : strerror(errno));
			status->is_read = false;
			return false;
		}
		poll(NULL, 0, TURN_PAUSE_MS);
	}
	return true;
}

bool rls_guard_begin_read(struct debugfs_file *file, enum rls_access access,
			  struct read_status *status)
{
	if (!debugfs_open(file, status))
		return false;
	if (!file->is_kernels || access == RLS_ANY_TIME)
		return true;
	if (access == RLS_IN_TURN)
		return wait_for_turn(file->fd, status);
	status->is_read = true;
	return false;
}

void rls_guard_end_read(struct debugfs_file *file, enum rls_access access)
{
	if (access == RLS_IN_TURN && file->fd >= 0)
		flock(file->fd, LOCK_UN);
}

void rls_guard_read(struct debugfs_file *file, enum rls_access access, struct rls *rls,
		    struct read_status *status)
{
	rls_begin(rls);
	if (!rls_guard_begin_read(file, access, status))
		return;
	debugfs_read(file, &rls->dump, status);
	rls_guard_end_read(file, access);
}
