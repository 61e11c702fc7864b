#include "helpers/hold/repair.h"

#include <poll.h>
#include <sys/ptrace.h>

#include "base/procfs.h"
#include "helpers/hold/blocked_threads.h"
#include "helpers/hold/kfd_debug.h"
#include "helpers/hold/tracer.h"
#include "helpers/hold/watchdog.h"
#include "qos/memory.h"

#define SECOND_LOOK_MS 200

static bool is_untraced(int root_fd, pid_t thread)
{
	uint64_t tracer;

	return procfs_read_status(root_fd, thread, "TracerPid", 10, &tracer) && !tracer;
}

static bool is_stuck(int root_fd, const struct blocked_call *call,
		     const struct blocked_call *earlier, size_t earlier_count)
{
	struct procfs_stat thread;

	for_each(before, earlier, earlier_count)
		if (before->thread == call->thread && before->request == call->request &&
		    before->queue == call->queue)
			return procfs_read_stat(root_fd, call->thread, &thread) &&
			       thread.state == 'S';
	return false;
}

/* Only a debugger can acknowledge, and enabling does so. */
static struct hold_outcome finish_handshake(int root_fd, struct process_id process)
{
	struct kfd_debug driver = { 0 };
	struct hold_outcome outcome = tracer_seize(root_fd, process);

	if (!outcome.cause)
		outcome = kfd_debug_enable(&driver, process.pid);
	kfd_debug_disable(&driver);
	return outcome;
}

/* The interrupted call starts again when we exit, and then finds the queue resumed. */
static struct hold_outcome restart_destroy(int root_fd, pid_t thread)
{
	struct procfs_stat stat;
	struct hold_outcome outcome = hold_outcome(HOLD_NO_PROCESS, 0);

	if (procfs_read_stat(root_fd, thread, &stat))
		outcome = tracer_seize(root_fd, stat.id);
	if (!outcome.cause && ptrace(PTRACE_INTERRUPT, thread, NULL, NULL))
		return hold_outcome(HOLD_NO_PROCESS, 0);
	return outcome;
}

struct hold_outcome repair_process(int root_fd, struct process_id process, bool *repaired)
{
	struct blocked_call earlier[BLOCKED_MAX], calls[BLOCKED_MAX];
	size_t earlier_count = blocked_threads_find(process.pid, earlier), count;
	struct hold_outcome outcome = hold_outcome(HOLD_OK, 0);

	if (!earlier_count)
		return outcome;
	poll(NULL, 0, SECOND_LOOK_MS);
	watchdog_renew();
	count = blocked_threads_find(process.pid, calls);
	/* A traced process waits for its debugger, or for a newer holder. */
	if (!procfs_is_same_process(root_fd, process) || !is_untraced(root_fd, process.pid))
		return outcome;
	for_each(call, calls, count) {
		if (!is_stuck(root_fd, call, earlier, earlier_count))
			continue;
		outcome = call->request == KFD_RUNTIME_ENABLE
				  ? finish_handshake(root_fd, process)
				  : restart_destroy(root_fd, call->thread);
		/* It has left by itself, or another repair got there first. */
		if (outcome.cause == HOLD_NO_PROCESS || outcome.cause == HOLD_JOB_ENDED ||
		    outcome.cause == HOLD_TRACED)
			outcome = hold_outcome(HOLD_OK, 0);
		else if (outcome.cause)
			return outcome;
		else
			*repaired = true;
	}
	return outcome;
}
