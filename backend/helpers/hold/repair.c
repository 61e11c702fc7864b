#include "helpers/hold/repair.h"

#include <errno.h>
#include <poll.h>
#include <sys/ptrace.h>

#include "base/files.h"
#include "base/procfs.h"
#include "helpers/hold/blocked_threads.h"
#include "helpers/hold/holder_files.h"
#include "helpers/hold/kfd_debug.h"
#include "helpers/hold/tracer.h"
#include "helpers/hold/watchdog.h"
#include "qos/memory.h"

#define SECOND_LOOK_MS 200

/* One step of a repair, which traces @job: the whole process, or one of its threads. */
struct repair_step {
	const struct job_process *job;
	struct hold_outcome outcome;
	bool was_needed;
};

/* /dev/kfd is opened only if it is needed, because our exit then preempts every GPU. */
static struct kfd_debug driver;

static struct repair_step run_step(void (*step)(void *context), const struct job_process *job)
{
	struct repair_step state = { .job = job };
	int error = tracer_run(step, &state);

	if (error)
		state.outcome = hold_outcome(HOLD_SYSTEM_ERROR, error);
	return state;
}

static void reclaim_session(void *context)
{
	struct repair_step *step = context;

	step->outcome = tracer_seize_for_enable(step->job);
	step->was_needed = !step->outcome.cause && kfd_debug_reclaim(&driver);
}

/* Tracing has ended by now, so a further debugger may have taken the session that we reclaimed. */
static struct hold_outcome disable_reclaimed(const struct job_process *job, bool *repaired)
{
	int error = kfd_debug_disable(&driver);

	*repaired |= !error;
	return error == -EPERM ? job_process_taken_over(job) : hold_outcome(HOLD_OK, 0);
}

static struct hold_outcome end_stale_session(const struct job_process *job, bool *repaired)
{
	struct holder_files files;
	struct job_status status;
	struct hold_outcome outcome = job_process_check(job, &status);
	struct repair_step step;

	if (outcome.cause == HOLD_TRACED && holder_files_lock_state(job->id) == LOCK_TAKEN_OVER)
		outcome.cause = HOLD_TAKEN_OVER;
	if (outcome.cause == HOLD_TRACED || outcome.cause == HOLD_TAKEN_OVER)
		return outcome;
	outcome = holder_files_lock(&files, job->id);
	if (outcome.cause)
		return outcome;
	step = (struct repair_step){ .outcome = job_process_check(job, &status) };
	if (!step.outcome.cause)
		step.outcome = kfd_debug_open(&driver);
	if (!step.outcome.cause)
		step = run_step(reclaim_session, job);
	if (step.was_needed && job_process_owns_pid(job))
		step.outcome = disable_reclaimed(job, repaired);
	if (step.outcome.cause == HOLD_NO_PROCESS || step.outcome.cause == HOLD_NO_MAIN_THREAD)
		step.outcome.cause = HOLD_OK;
	holder_files_remove(&files, step.outcome.cause ? LOCK_PRESENT : LOCK_ABSENT);
	return step.outcome;
}

/* Only a debugger can acknowledge the runtime's start or shutdown, and enabling does so. */
static void finish_handshake(void *context)
{
	struct repair_step *step = context;

	step->outcome = kfd_debug_open(&driver);
	if (!step->outcome.cause)
		step->outcome = tracer_seize_for_enable(step->job);
	if (!step->outcome.cause)
		step->outcome = kfd_debug_check_not_debugged(&driver);
	if (!step->outcome.cause)
		step->outcome = kfd_debug_enable(&driver);
	if (driver.enabled)
		kfd_debug_disable(&driver);
}

/* The interrupted call starts again when the tracing ends, and then finds the queue resumed. */
static void restart_destroy(void *context)
{
	struct repair_step *step = context;

	step->outcome = tracer_seize(step->job);
	if (!step->outcome.cause && ptrace(PTRACE_INTERRUPT, step->job->id.pid, NULL, NULL))
		step->outcome = hold_outcome(HOLD_NO_PROCESS, 0);
}

static struct hold_outcome free_thread(int root_fd, const struct job_process *job,
				       const struct blocked_call *call)
{
	struct procfs_stat stat;
	struct job_process thread;
	struct hold_outcome outcome;

	if (!procfs_read_stat(root_fd, call->thread, &stat) || stat.state != 'S')
		return hold_outcome(HOLD_NO_PROCESS, 0);
	if (call->request == KFD_RUNTIME_ENABLE)
		return run_step(finish_handshake, job).outcome;
	outcome = job_process_open(&thread, root_fd, stat.id);
	if (!outcome.cause)
		outcome = run_step(restart_destroy, &thread).outcome;
	files_close(&thread.proc_fd);
	return outcome;
}

static bool was_in_same_call(const struct blocked_call *call, const struct blocked_call *earlier,
			     size_t earlier_count)
{
	for_each(before, earlier, earlier_count)
		if (before->thread == call->thread && before->request == call->request &&
		    before->queue == call->queue)
			return true;
	return false;
}

/* A thread counts as stuck if two looks find it asleep in the same call. */
static struct hold_outcome free_stuck_threads(int root_fd, const struct job_process *job,
					      bool *repaired)
{
	struct blocked_call earlier[BLOCKED_MAX], calls[BLOCKED_MAX];
	size_t earlier_count = blocked_threads_find(job->id.pid, earlier), count;
	struct job_status status;

	if (!earlier_count)
		return hold_outcome(HOLD_OK, 0);
	poll(NULL, 0, SECOND_LOOK_MS);
	watchdog_renew();
	count = blocked_threads_find(job->id.pid, calls);
	/* A process that has a tracer or a newer holder is waiting for that one. */
	if (job_process_check(job, &status).cause == HOLD_NO_PROCESS || status.tracer ||
	    holder_files_lock_state(job->id) != LOCK_ABSENT)
		return hold_outcome(HOLD_OK, 0);
	for_each(call, calls, count) {
		if (!was_in_same_call(call, earlier, earlier_count))
			continue;
		struct hold_outcome outcome = free_thread(root_fd, job, call);

		*repaired |= !outcome.cause;
		/* With these causes it has left by itself, or another repair got there first. */
		if (outcome.cause && outcome.cause != HOLD_NO_PROCESS &&
		    outcome.cause != HOLD_JOB_ENDED && outcome.cause != HOLD_TRACED)
			return outcome;
	}
	return hold_outcome(HOLD_OK, 0);
}

struct hold_outcome repair_process(int root_fd, struct process_id process, bool holder_failed,
				   bool *repaired)
{
	struct job_process job;
	struct holder_files files;
	struct hold_outcome outcome = job_process_open(&job, root_fd, process);
	bool has_lock_file = holder_files_lock_state(process) != LOCK_ABSENT;

	driver.pid = process.pid;
	if (outcome.cause == HOLD_NO_PROCESS) {
		if (has_lock_file && !holder_files_lock(&files, process).cause)
			holder_files_remove(&files, LOCK_ABSENT);
		outcome.cause = HOLD_OK;
	} else if (!outcome.cause) {
		if (has_lock_file || holder_failed)
			outcome = end_stale_session(&job, repaired);
		if (!outcome.cause)
			outcome = free_stuck_threads(root_fd, &job, repaired);
	}
	files_close(&job.proc_fd);
	return outcome;
}
