#include "helpers/hold/target.h"

#include <poll.h>
#include <unistd.h>

#include "base/files.h"
#include "helpers/hold/blocked_threads.h"
#include "helpers/hold/other_debuggers.h"
#include "helpers/hold/ptrace_rule.h"
#include "helpers/hold/suspend_hazards.h"
#include "helpers/hold/tracer.h"
#include "helpers/hold/watchdog.h"
#include "qos/memory.h"

#define HELD_POLL_NS (20 * NS_PER_MS)
#define IDLE_POLL_NS (250 * NS_PER_MS)
#define CHECK_NS (100 * NS_PER_MS)
#define HELD_SCAN_NS (250 * NS_PER_MS)
#define IDLE_SCAN_NS (2 * NS_PER_S)
#define SCAN_REST_FACTOR 50 /* scanning takes 2% of the time at most */
#define EAGER_NS (200 * NS_PER_MS)
/* A runtime destroys its own queues, and then tells the driver that it is shutting down. */
#define QUERY_AFTER_CHANGE_NS (500 * NS_PER_MS)
#define WAKE_TIMEOUT_NS (12 * NS_PER_S)
#define WAKE_PAUSE_MS 50

static const struct hold_outcome ok = { HOLD_OK, 0 };

struct hold_outcome target_open(struct hold_target *target, int root_fd, struct process_id process,
				struct job_signals *signals)
{
	struct hold_outcome outcome;
	struct job_status status;

	*target = (struct hold_target){ .root_fd = root_fd,
					.signals = signals,
					.queues.driver.pid = process.pid,
					.queues.root_fd = root_fd,
					.next_query_ns = TIME_NEVER };
	outcome = job_process_open(&target->job, root_fd, process);
	if (!outcome.cause)
		outcome = job_process_check(&target->job, &status);
	if (outcome.cause)
		return outcome;
	job_signals_note_earlier(signals, &status);
	target->memory_fd = files_open(target->job.proc_fd, "mem");
	target->queue_folder = kfd_sysfs_open_queues(root_fd, process.pid);
	target->queues.folder = target->queue_folder;
	if (target->queue_folder)
		target->listing = kfd_sysfs_list_queues(target->queue_folder);
	if (!target->listing.count)
		return hold_outcome(HOLD_NO_QUEUES, 0);
	target->subfolders = kfd_sysfs_count_subfolders(root_fd, process.pid, target->queue_folder);
	target->detaches_to_run = kfd_sysfs_debug_mode_is_costly(root_fd, target->queue_folder);
	target->rule = ptrace_rule_is_known_older() ? RULE_OLDER : RULE_UNKNOWN;
	watchdog_extend(); /* the next check waits for the job's memory lock */
	return tracer_check_permission(&target->job);
}

/* The trace is noted first, so that the supervisor knows of it if we are stopped or killed. */
static struct hold_outcome seize(struct hold_target *target,
				 struct hold_outcome (*how)(const struct job_process *job))
{
	target->signals->was_traced = true;
	return how(&target->job);
}

/* The newer rule takes calls only from the job's own debugger, so none can reach a reused pid. */
static struct hold_outcome prepare_calls(struct hold_target *target)
{
	return target->rule == RULE_NEWER ? ok : seize(target, tracer_seize);
}

/* Renames the reasons for which a job is refused to those for which its hold ends. */
static struct hold_outcome as_ending(struct hold_outcome outcome)
{
	if (outcome.cause == HOLD_NO_PROCESS || outcome.cause == HOLD_NO_QUEUES)
		outcome.cause = HOLD_JOB_ENDED;
	else if (outcome.cause == HOLD_TRACED)
		outcome.cause = HOLD_TRACER_CAME;
	return outcome;
}

/* The driver gives a bare EPERM or ESRCH for several causes, which we can tell apart. */
static struct hold_outcome find_real_cause(struct hold_target *target, struct hold_outcome outcome)
{
	struct hold_outcome job;
	struct job_status status;

	if (outcome.cause != HOLD_DRIVER_ERROR && outcome.cause != HOLD_JOB_ENDED)
		return as_ending(outcome);
	job = job_process_check(&target->job, &status);
	if (job.cause && (job.cause != HOLD_TRACED || !tracer_is_tracing()))
		return as_ending(job);
	if (outcome.cause == HOLD_DRIVER_ERROR && target->queues.driver.enabled &&
	    kfd_debug_runtime_changed(&target->queues.driver) > 0)
		return hold_outcome(HOLD_RUNTIME_STOPPED, 0);
	return outcome;
}

/*
 * KFD goes on listing the old program's queues for a moment after an exec. But reading an address
 * space that has ended gives end of file, where a live one gives an error at address 0.
 */
static bool has_run_another_program(const struct hold_target *target)
{
	char byte;

	return pread(target->memory_fd, &byte, 1, 0) == 0;
}

static struct hold_outcome enable_debug_mode(struct hold_target *target)
{
	struct kfd_debug *driver = &target->queues.driver;
	bool must_ask = other_debuggers_are_possible(target->root_fd, &target->job);
	struct hold_outcome outcome = queues_check_hazards(&target->queues);

	if (!outcome.cause)
		outcome = seize(target, tracer_seize_for_enable);
	/* ENABLE would make a GPU process of one that is not, as after an exec. */
	if (!outcome.cause && (has_run_another_program(target) ||
			       !kfd_sysfs_has_queues(target->root_fd, target->job.id.pid)))
		outcome = hold_outcome(HOLD_NO_QUEUES, 0);
	if (!outcome.cause && must_ask)
		outcome = kfd_debug_check_not_debugged(driver);
	if (!outcome.cause)
		outcome = kfd_debug_enable(driver);
	target->touched |= driver->enabled;
	/* ENABLE succeeds even when it could not activate debugging. */
	if (!outcome.cause && driver->runtime_state != KFD_RUNTIME_USABLE)
		return hold_outcome(HOLD_RUNTIME_STATE, (int)driver->runtime_state);
	return outcome;
}

struct hold_outcome target_attach(struct hold_target *target)
{
	/* Opening can be slow, so it comes before any tracing. */
	struct hold_outcome outcome = kfd_debug_open(&target->queues.driver);

	if (!outcome.cause && !target->detaches_to_run)
		outcome = enable_debug_mode(target);
	target->attached = !outcome.cause;
	return outcome.cause || target->detaches_to_run ? outcome : queues_refresh(&target->queues);
}

struct hold_outcome target_suspend(struct hold_target *target, uint8_t grace, int64_t now_ns)
{
	struct hold_outcome outcome =
		target->queues.driver.enabled ? prepare_calls(target) : enable_debug_mode(target);

	if (outcome.cause)
		return as_ending(outcome);
	target->suspended = true;
	target->grace = grace;
	target->next_poll_ns = MIN(target->next_poll_ns, now_ns + HELD_POLL_NS);
	target->next_scan_ns = now_ns + HELD_SCAN_NS;
	return find_real_cause(target, queues_suspend(&target->queues, grace));
}

/* DISABLE resumes every queue, and needs no tracing under either rule. */
static struct hold_outcome leave_debug_mode(struct hold_target *target)
{
	int error = job_process_owns_pid(&target->job) ? queues_disable(&target->queues) : -ESRCH;

	return error ? kfd_debug_failure(error) : ok;
}

static void reclaim_session(void *context)
{
	struct hold_target *target = context;

	if (!seize(target, tracer_seize_for_enable).cause)
		kfd_debug_reclaim(&target->queues.driver);
}

/* end_session() says why the older rule needs the session to be reclaimed first. */
static struct hold_outcome detach_to_run(struct hold_target *target)
{
	if (target->rule != RULE_NEWER)
		reclaim_session(target);
	return leave_debug_mode(target);
}

struct hold_outcome target_resume(struct hold_target *target)
{
	struct hold_outcome outcome;

	if (target->detaches_to_run) {
		outcome = detach_to_run(target);
	} else {
		outcome = prepare_calls(target);
		if (!outcome.cause)
			outcome = queues_resume(&target->queues);
	}
	target->suspended = outcome.cause != HOLD_OK;
	return find_real_cause(target, outcome);
}

static struct hold_outcome check_runtime(struct hold_target *target)
{
	struct hold_outcome outcome = prepare_calls(target);
	int changed = outcome.cause ? 0 : kfd_debug_runtime_changed(&target->queues.driver);

	if (changed)
		return changed < 0 ? kfd_debug_failure(changed)
				   : hold_outcome(HOLD_RUNTIME_STOPPED, 0);
	return outcome;
}

/* Makes one untraced call, which only the newer rule allows. */
static struct hold_outcome learn_ptrace_rule(struct hold_target *target)
{
	struct hold_outcome outcome;

	target->rule = RULE_NEWER;
	outcome = check_runtime(target);
	if (outcome.cause != HOLD_DRIVER_ERROR || outcome.detail != EPERM)
		return outcome;
	target->rule = RULE_OLDER;
	ptrace_rule_remember_older();
	return ok;
}

/*
 * A thread that destroys a suspended queue blocks, so we resume that one queue. A job that destroys
 * one queue is likely to go on to the next, so we then look more often for a while.
 */
static struct hold_outcome unblock_destroy(struct hold_target *target, uint32_t queue)
{
	struct hold_outcome outcome;

	if (queue == BLOCKED_UNKNOWN_QUEUE)
		return hold_outcome(HOLD_DESTROY_BLOCKED, 0);
	if (!queues_is_suspended(&target->queues, queue))
		return ok;
	outcome = prepare_calls(target);
	if (!outcome.cause)
		outcome = queues_resume_one(&target->queues, queue);
	if (queue + 1 != target->last_unblocked)
		target->eager_until_ns = clock_now_ns(&system_clock) + EAGER_NS;
	target->last_unblocked = queue + 1;
	return outcome;
}

static struct hold_outcome unblock_threads(struct hold_target *target, int64_t now_ns)
{
	struct blocked_call calls[BLOCKED_MAX];
	int64_t start_ns = clock_now_ns(&system_clock);
	size_t count = blocked_threads_find(target->job.id.pid, calls);
	int64_t took_ns = clock_now_ns(&system_clock) - start_ns;
	struct hold_outcome outcome = ok;

	target->next_scan_ns = now_ns + MAX(target->suspended ? HELD_SCAN_NS : IDLE_SCAN_NS,
					    took_ns * SCAN_REST_FACTOR);
	for_each(call, calls, count) {
		if (call->request == KFD_RUNTIME_ENABLE)
			outcome = check_runtime(target);
		else if (target->suspended)
			outcome = unblock_destroy(target, call->queue);
		if (outcome.cause)
			break;
	}
	return outcome;
}

/* Under the older rule each call means tracing, so none is made unless sysfs shows a need. */
static struct hold_outcome poll_driver(struct hold_target *target, bool has_changed, int64_t now_ns)
{
	struct hold_outcome outcome = target->rule == RULE_UNKNOWN ? learn_ptrace_rule(target) : ok;
	bool is_query_due = now_ns >= target->next_query_ns;
	bool must_suspend =
		target->suspended && (has_changed || queues_any_running(&target->queues));

	if (has_changed || is_query_due)
		target->next_query_ns = has_changed ? now_ns + QUERY_AFTER_CHANGE_NS : TIME_NEVER;
	/* The scan of the job's threads is slow, so it comes before anything that traces. */
	if (!outcome.cause && (target->suspended || target->rule == RULE_OLDER) &&
	    (now_ns >= target->next_scan_ns || now_ns < target->eager_until_ns))
		outcome = unblock_threads(target, now_ns);
	if (!outcome.cause &&
	    (target->rule == RULE_NEWER || (target->suspended && (has_changed || is_query_due))))
		outcome = check_runtime(target);
	if (!outcome.cause && must_suspend)
		outcome = prepare_calls(target);
	if (!outcome.cause && must_suspend)
		outcome = queues_suspend(&target->queues, target->grace);
	return outcome;
}

/* Notices the job's exit or exec, another tracer, and a secondary context. */
static struct hold_outcome check_job(struct hold_target *target, int64_t now_ns)
{
	struct job_status status;
	struct hold_outcome outcome = job_process_check(&target->job, &status);
	uint64_t subfolders;

	target->next_check_ns = now_ns + CHECK_NS;
	if (outcome.cause)
		return as_ending(outcome);
	target->signals->ignored = status.ignored;
	subfolders = kfd_sysfs_count_subfolders(target->root_fd, target->job.id.pid,
						target->queue_folder);
	if (!subfolders)
		return hold_outcome(HOLD_JOB_ENDED, 0);
	if (subfolders == target->subfolders)
		return ok;
	target->subfolders = subfolders;
	return suspend_hazards_check(target->root_fd, target->job.id.pid);
}

struct hold_outcome target_poll(struct hold_target *target, int64_t now_ns)
{
	struct hold_outcome outcome = job_signals_check(target->signals, &target->job);
	struct queue_listing listing = kfd_sysfs_list_queues(target->queue_folder);
	bool has_changed = listing.digest != target->listing.digest;

	target->next_poll_ns = now_ns + (target->suspended ? HELD_POLL_NS : IDLE_POLL_NS);
	target->listing = listing;
	if (!outcome.cause &&
	    (now_ns >= target->next_check_ns || target->signals->was_stopped || has_changed))
		outcome = check_job(target, now_ns);
	if (!outcome.cause && has_changed && target->attached)
		outcome = queues_check_hazards(&target->queues);
	if (outcome.cause)
		return outcome;
	if (has_changed && !target->detaches_to_run)
		target->detaches_to_run =
			kfd_sysfs_debug_mode_is_costly(target->root_fd, target->queue_folder);
	if (!target->queues.driver.enabled)
		return ok;
	if (target->detaches_to_run && !target->suspended)
		return find_real_cause(target, detach_to_run(target));
	return find_real_cause(target, poll_driver(target, has_changed, now_ns));
}

/*
 * The driver wakes a blocked destroy only after a preemption that worked, and DISABLE tries only
 * once. So before detaching we repeat the resume of each such queue until it works.
 */
static void wake_destroys(void *context)
{
	struct hold_target *target = context;
	struct blocked_call calls[BLOCKED_MAX];
	size_t count = blocked_threads_find(target->job.id.pid, calls);
	int64_t give_up_ns = clock_now_ns(&system_clock) + WAKE_TIMEOUT_NS;

	for_each(call, calls, count)
		while (call->queue < KFD_MAX_QUEUES && clock_now_ns(&system_clock) < give_up_ns &&
		       !prepare_calls(target).cause &&
		       queues_resume_one(&target->queues, call->queue).cause == HOLD_PREEMPTION)
			poll(NULL, 0, WAKE_PAUSE_MS);
}

/*
 * Another debugger may have made itself the session's owner. The newer rule then refuses our
 * DISABLE. The older one lets it use the driver's pointer to that debugger, which may be stale.
 */
static struct hold_outcome end_session(struct hold_target *target)
{
	struct hold_outcome outcome = hold_outcome(HOLD_DRIVER_ERROR, EPERM);

	if (target->rule == RULE_NEWER)
		outcome = leave_debug_mode(target);
	if (outcome.detail == EPERM) {
		tracer_run(reclaim_session, target);
		outcome = leave_debug_mode(target);
	}
	return outcome.detail == EPERM ? job_process_taken_over(&target->job) : ok;
}

struct hold_outcome target_release(struct hold_target *target)
{
	struct hold_outcome outcome = ok;

	if (target->suspended)
		tracer_run(wake_destroys, target);
	if (target->queues.driver.enabled)
		outcome = end_session(target);
	target->was_taken_over = outcome.cause == HOLD_TAKEN_OVER;
	target->attached = target->suspended = false;
	job_signals_check(target->signals, &target->job);
	job_signals_wake_main_thread(target->signals, &target->job);
	return outcome;
}
