/*
 * Linked into the real holder in place of /dev/kfd: a process with four queues, whose calls cost
 * nothing. The time of each suspend call, in ns, is appended to /run/suspend-times.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "node/kfd/kfd_abi.h"
#include "qos/clock.h"

#define QUEUES 4

int __real_open(const char *path, int flags, mode_t mode);
int __wrap_open(const char *path, int flags, mode_t mode);
int __wrap_ioctl(int fd, unsigned long request, void *argument);

int __wrap_open(const char *path, int flags, mode_t mode)
{
	if (strcmp(path, "/dev/kfd") == 0)
		return __real_open("/run/suspend-times", O_WRONLY | O_APPEND | O_CREAT, 0600);
	return __real_open(path, flags, mode);
}

static void list_queues(struct kfd_debug_args *args)
{
	struct kfd_queue_entry *entries = (void *)(uintptr_t)args->snapshot.entries;

	for (uint32_t id = 0; id < QUEUES; id++)
		entries[id] = (struct kfd_queue_entry){ .id = id };
	args->snapshot.count = QUEUES;
}

int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
	static int query_errno = EINVAL;
	struct kfd_debug_args *args = argument;

	if (request == KFD_GET_VERSION) {
		*(struct kfd_version *)argument =
			(struct kfd_version){ 1, KFD_DEBUG_MINOR_VERSION };
		return 0;
	}
	switch (args->op) {
	case KFD_OP_ENABLE:
		((struct kfd_runtime_info *)(uintptr_t)args->enable.runtime_info)->state =
			KFD_RUNTIME_USABLE;
		query_errno = EAGAIN;
		return 0;
	case KFD_OP_QUERY_EVENT:
		errno = query_errno;
		return -1;
	case KFD_OP_QUEUE_SNAPSHOT:
		list_queues(args);
		return 0;
	case KFD_OP_SUSPEND:
		dprintf(fd, "%" PRId64 "\n", clock_now_ns(&system_clock));
		return (int)args->suspend.count;
	case KFD_OP_RESUME:
		return (int)args->resume.count;
	default:
		return 0;
	}
}
