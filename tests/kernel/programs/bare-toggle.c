/* bare-toggle PID COUNT: the floor for a suspend. Prints the nanoseconds of each bare ioctl. */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include "node/kfd/kfd_abi.h"
#include "qos/clock.h"

#define PAUSE_US 20000

static int kfd_fd;
static pid_t target;

static int call(enum kfd_debug_op op, struct kfd_debug_args *args)
{
	args->pid = (uint32_t)target;
	args->op = op;
	int result = ioctl(kfd_fd, KFD_DEBUG_TRAP, args);

	if (result < 0)
		err(1, "operation %d", op);
	return result;
}

static uint32_t attach(uint32_t ids[KFD_MAX_QUEUES])
{
	static struct kfd_queue_entry entries[KFD_MAX_QUEUES];
	struct kfd_runtime_info runtime;
	struct kfd_debug_args enable = { .enable = { 0, (uintptr_t)&runtime, sizeof(runtime),
						     (uint32_t)open("/dev/null", O_WRONLY) } };
	struct kfd_debug_args list = { .snapshot = { KFD_EVENT_QUEUE_NEW, (uintptr_t)entries,
						     KFD_MAX_QUEUES, sizeof(*entries) } };

	kfd_fd = open("/dev/kfd", O_RDWR);
	if (kfd_fd < 0 || ptrace(PTRACE_SEIZE, target, NULL, NULL))
		err(1, "attaching");
	call(KFD_OP_ENABLE, &enable);
	call(KFD_OP_QUEUE_SNAPSHOT, &list);
	for (uint32_t i = 0; i < list.snapshot.count; i++)
		ids[i] = entries[i].id;
	return list.snapshot.count;
}

int main(int argc, char **argv)
{
	uint32_t ids[KFD_MAX_QUEUES];

	if (argc != 3)
		errx(2, "usage: bare-toggle PID COUNT");
	target = (pid_t)strtol(argv[1], NULL, 10);
	uint32_t count = attach(ids);

	for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
		int64_t start_ns = clock_now_ns(&system_clock);

		if (call(KFD_OP_SUSPEND,
			 &(struct kfd_debug_args){ .suspend = { 0, (uintptr_t)ids, count, 0 } }) !=
		    (int)count)
			errx(1, "not every queue was suspended");
		printf("%" PRId64 "\n", clock_now_ns(&system_clock) - start_ns);
		usleep(PAUSE_US);
		call(KFD_OP_RESUME,
		     &(struct kfd_debug_args){ .resume = { (uintptr_t)ids, count } });
		usleep(PAUSE_US);
	}
	return 0;
}
