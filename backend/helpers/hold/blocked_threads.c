#include "helpers/hold/blocked_threads.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "base/files.h"
#include "base/procfs.h"
#include "helpers/hold/watchdog.h"
#include "node/kfd/kfd_abi.h"

#define THREADS_PER_RENEWAL 64

static uint32_t read_queue_id(pid_t pid, uintptr_t address)
{
	uint32_t id;
	struct iovec here = { &id, sizeof(id) };
	struct iovec there = { (void *)address, sizeof(id) }; // NOLINT(performance-no-int-to-ptr)

	if (process_vm_readv(pid, &here, 1, &there, 1, 0) != sizeof(id))
		return BLOCKED_UNKNOWN_QUEUE;
	return id;
}

/* The line is the call's number and its arguments, or a word or -1 if there is no call. */
static bool parse_syscall(const char *line, pid_t pid, struct blocked_call *call)
{
	char *rest;

	if (strtol(line, &rest, 10) != SYS_ioctl)
		return false;
	(void)strtoull(rest, &rest, 16);
	call->request = (uint32_t)strtoull(rest, &rest, 16);
	if (call->request == KFD_DESTROY_QUEUE)
		call->queue = read_queue_id(pid, strtoull(rest, NULL, 16));
	return call->request == KFD_DESTROY_QUEUE || call->request == KFD_RUNTIME_ENABLE;
}

/* A thread that is stopped or frozen has left the driver, though /proc still shows its call. */
static bool is_stopped(int tasks_fd, pid_t thread)
{
	struct procfs_stat stat;
	char text[1024];

	if (files_read(tasks_fd, text, sizeof(text), "%d/stat", thread) > 0 &&
	    procfs_parse_stat(text, &stat) && (stat.state == 'T' || stat.state == 't'))
		return true;
	return files_read(tasks_fd, text, sizeof(text), "%d/wchan", thread) > 0 &&
	       strstr(text, "freezer");
}

static bool read_call(int tasks_fd, pid_t pid, struct blocked_call *call)
{
	char text[256];

	call->queue = BLOCKED_UNKNOWN_QUEUE;
	if (files_read(tasks_fd, text, sizeof(text), "%d/syscall", call->thread) > 0)
		return parse_syscall(text, pid, call) && !is_stopped(tasks_fd, call->thread);
	/* Where a security module hides the call, the name of the waiting function may show. */
	call->request = KFD_DESTROY_QUEUE;
	return files_read(tasks_fd, text, sizeof(text), "%d/wchan", call->thread) > 0 &&
	       strstr(text, "destroy_queue");
}

/*
 * A thread that is not stuck can leave its call before we have read the queue's id from its stack,
 * which then holds any number. Acting on that would resume another queue, so two reads must agree.
 */
static bool read_lasting_call(int tasks_fd, pid_t pid, struct blocked_call *call)
{
	struct blocked_call again = *call;

	return read_call(tasks_fd, pid, call) && read_call(tasks_fd, pid, &again) &&
	       again.request == call->request && again.queue == call->queue;
}

size_t blocked_threads_find(pid_t pid, struct blocked_call calls[BLOCKED_MAX])
{
	DIR *tasks = files_open_folder(AT_FDCWD, "/proc/%d/task", pid);
	size_t count = 0, seen = 0;
	uint32_t thread;

	if (!tasks)
		return 0;
	while (count < BLOCKED_MAX && files_next_numbered(tasks, &thread)) {
		calls[count] = (struct blocked_call){ .thread = (pid_t)thread };
		count += read_lasting_call(dirfd(tasks), pid, &calls[count]);
		if (++seen % THREADS_PER_RENEWAL == 0)
			watchdog_renew();
	}
	closedir(tasks);
	return count;
}
