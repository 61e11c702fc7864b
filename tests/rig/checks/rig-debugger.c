// SPDX-License-Identifier: MIT
/*
 * rig-debugger PID STEP...: makes the ptrace and KFD debugger calls that the steps name, in order,
 * and fails if one does. Tests use it to check the driver without the product's code, and as a
 * foreign debugger. run_step() lists the steps.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kfd_ioctl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_QUEUES 1024

static int kfd_fd;
static pid_t target;
static uint32_t queue_ids[MAX_QUEUES], queue_count;

static int debug_trap(uint32_t op, struct kfd_ioctl_dbg_trap_args *args)
{
	args->pid = target;
	args->op = op;
	return ioctl(kfd_fd, AMDKFD_IOC_DBG_TRAP, args);
}

static int seize(void)
{
	return ptrace(PTRACE_SEIZE, target, NULL, NULL);
}

static int detach(void)
{
	if (ptrace(PTRACE_INTERRUPT, target, NULL, NULL) || waitpid(target, NULL, __WALL) < 0)
		return -1;
	return ptrace(PTRACE_DETACH, target, NULL, NULL);
}

static int enable(void)
{
	struct kfd_runtime_info runtime;
	struct kfd_ioctl_dbg_trap_args args = { .enable = {
							.rinfo_ptr = (uintptr_t)&runtime,
							.rinfo_size = sizeof(runtime),
							.dbg_fd = open("/dev/null", O_WRONLY),
						} };

	return debug_trap(KFD_IOC_DBG_TRAP_ENABLE, &args);
}

static int disable(void)
{
	struct kfd_ioctl_dbg_trap_args args = { 0 };

	return debug_trap(KFD_IOC_DBG_TRAP_DISABLE, &args);
}

static int acknowledge(void)
{
	struct kfd_ioctl_dbg_trap_args args = {
		.send_runtime_event.exception_mask = KFD_EC_MASK(EC_PROCESS_RUNTIME),
	};

	return debug_trap(KFD_IOC_DBG_TRAP_SEND_RUNTIME_EVENT, &args);
}

static int snapshot(void)
{
	static struct kfd_queue_snapshot_entry entries[MAX_QUEUES];
	struct kfd_ioctl_dbg_trap_args args = { .queue_snapshot = {
							.exception_mask = KFD_EC_MASK(EC_QUEUE_NEW),
							.snapshot_buf_ptr = (uintptr_t)entries,
							.num_queues = MAX_QUEUES,
							.entry_size = sizeof(*entries),
						} };

	if (debug_trap(KFD_IOC_DBG_TRAP_GET_QUEUE_SNAPSHOT, &args))
		return -1;
	for (queue_count = 0; queue_count < args.queue_snapshot.num_queues; queue_count++)
		queue_ids[queue_count] = entries[queue_count].queue_id;
	return 0;
}

static int suspend(void)
{
	struct kfd_ioctl_dbg_trap_args args = { .suspend_queues = {
							.queue_array_ptr = (uintptr_t)queue_ids,
							.num_queues = queue_count,
						} };

	return debug_trap(KFD_IOC_DBG_TRAP_SUSPEND_QUEUES, &args) != (int)queue_count;
}

static int pause_until_killed(void)
{
	dprintf(STDOUT_FILENO, "paused\n");
	return pause();
}

/* On a process that is already being debugged, ENABLE fails but makes its caller the owner. */
static int enable_again(void)
{
	return enable() && errno == EALREADY ? 0 : -1;
}

/* "signal:NUMBER:PID" sends a signal with none of the delay that the test's own call would have. */
static bool run_signal_step(const char *name)
{
	static const char prefix[] = "signal:";
	char *rest;

	if (strncmp(name, prefix, strlen(prefix)) != 0)
		return false;
	int number = (int)strtol(name + strlen(prefix), &rest, 10);

	if (*rest != ':' || atoi(rest + 1) <= 0 || kill(atoi(rest + 1), number))
		errx(1, "%s failed", name);
	return true;
}

static void run_step(const char *name)
{
	static const struct {
		const char *name;
		int (*run)(void);
	} steps[] = {
		{ "seize", seize },
		{ "detach", detach },
		{ "enable", enable },
		{ "enable-again", enable_again },
		{ "disable", disable },
		{ "acknowledge", acknowledge },
		{ "snapshot", snapshot },
		{ "suspend", suspend },
		{ "pause", pause_until_killed },
	};

	if (run_signal_step(name))
		return;
	for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++) {
		if (strcmp(steps[i].name, name) != 0)
			continue;
		if (steps[i].run())
			err(1, "%s", name);
		return;
	}
	errx(2, "unknown step '%s'", name);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: rig-debugger PID STEP...");
	target = atoi(argv[1]);
	kfd_fd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	if (kfd_fd < 0)
		err(1, "/dev/kfd");
	for (int i = 2; i < argc; i++)
		run_step(argv[i]);
	return 0;
}
