#include "helpers/hold/target.h"

#include <poll.h>

#include "helpers/hold/blocked_threads.h"
#include "helpers/hold/tracer.h"
#include "qos/memory.h"

#define HELD_POLL_NS (20 * NS_PER_MS)
#define IDLE_POLL_NS (250 * NS_PER_MS)
#define SCAN_NS (250 * NS_PER_MS)
#define SCAN_REST_FACTOR 50 /* scanning takes 2% of the time at most */
#define EAGER_NS (200 * NS_PER_MS)
#define WAKE_TIMEOUT_NS (12 * NS_PER_S)
#define WAKE_PAUSE_MS 50

struct hold_outcome target_seize(struct hold_target *target)
{
	struct hold_outcome outcome;

	if (!kfd_debug_has_queues(target->process.pid))
		return hold_outcome(HOLD_NO_QUEUES, 0);
	outcome = tracer_seize(target->root_fd, target->process);
	if (!outcome.cause && !kfd_debug_has_queues(target->process.pid))
		return hold_outcome(HOLD_NO_QUEUES, 0);
	return outcome;
}

struct hold_outcome target_attach(struct hold_target *target)
{
	struct kfd_debug *driver = &target->queues.driver;
	struct hold_outcome outcome = kfd_debug_enable(driver, target->process.pid);

	target->touched = driver->enabled;
	if (outcome.cause)
		return outcome;
	/* ENABLE succeeds even when it could not activate debugging. */
	if (driver->runtime_state != KFD_RUNTIME_USABLE)
		return hold_outcome(HOLD_RUNTIME_STATE, (int)driver->runtime_state);
	target->attached = true;
	return queues_refresh(&target->queues);
}

/* Once the runtime has shut down, the driver answers a toggle with a bare EPERM. */
static struct hold_outcome refine_driver_error(struct hold_target *target,
					       struct hold_outcome outcome)
{
	if (outcome.cause == HOLD_DRIVER_ERROR &&
	    kfd_debug_runtime_changed(&target->queues.driver) > 0)
		return hold_outcome(HOLD_RUNTIME_STOPPED, 0);
	return outcome;
}

struct hold_outcome target_suspend(struct hold_target *target, uint8_t grace, int64_t now_ns)
{
	target->suspended = true;
	target->grace = grace;
	target->next_poll_ns = MIN(target->next_poll_ns, now_ns + HELD_POLL_NS);
	target->next_scan_ns = MAX(target->next_scan_ns, now_ns + SCAN_NS);
	return refine_driver_error(target, queues_suspend(&target->queues, grace));
}

struct hold_outcome target_resume(struct hold_target *target)
{
	struct hold_outcome outcome = refine_driver_error(target, queues_resume(&target->queues));

	target->suspended = outcome.cause != HOLD_OK;
	return outcome;
}

/*
 * A thread that destroys a suspended queue blocks, so we resume that one queue. A job that destroys
 * one queue is likely to go on to the next, so we then look more often for a while.
 */
static struct hold_outcome unblock_destroys(struct hold_target *target, int64_t now_ns)
{
	struct blocked_call calls[BLOCKED_MAX];
	int64_t start_ns = clock_now_ns(&system_clock);
	size_t count = blocked_threads_find(target->process.pid, calls);
	int64_t took_ns = clock_now_ns(&system_clock) - start_ns;

	target->next_scan_ns = now_ns + MAX(SCAN_NS, took_ns * SCAN_REST_FACTOR);
	for_each(call, calls, count) {
		struct hold_outcome outcome;

		if (call->request != KFD_DESTROY_QUEUE)
			continue;
		if (call->queue == BLOCKED_UNKNOWN_QUEUE)
			return hold_outcome(HOLD_DESTROY_BLOCKED, 0);
		if (!queues_is_suspended(&target->queues, call->queue))
			continue;
		outcome = queues_resume_one(&target->queues, call->queue);
		if (outcome.cause)
			return outcome;
		target->eager_until_ns = clock_now_ns(&system_clock) + EAGER_NS;
	}
	return hold_outcome(HOLD_OK, 0);
}

struct hold_outcome target_poll(struct hold_target *target, int64_t now_ns)
{
	int changed = kfd_debug_runtime_changed(&target->queues.driver);
	struct hold_outcome outcome;

	target->next_poll_ns = now_ns + (target->suspended ? HELD_POLL_NS : IDLE_POLL_NS);
	if (changed)
		return changed < 0 ? kfd_debug_failure(changed)
				   : hold_outcome(HOLD_RUNTIME_STOPPED, 0);
	if (!target->suspended)
		return queues_refresh(&target->queues);
	outcome = queues_suspend(&target->queues, target->grace);
	if (!outcome.cause && (now_ns >= target->next_scan_ns || now_ns < target->eager_until_ns))
		outcome = unblock_destroys(target, now_ns);
	return refine_driver_error(target, outcome);
}

/*
 * The driver wakes a blocked destroy only after a preemption that worked, and DISABLE tries only
 * once. So before detaching we repeat the resume of each such queue until it works.
 */
static void wake_destroys(struct hold_target *target)
{
	struct blocked_call calls[BLOCKED_MAX];
	size_t count = blocked_threads_find(target->process.pid, calls);
	int64_t give_up_ns = clock_now_ns(&system_clock) + WAKE_TIMEOUT_NS;

	for_each(call, calls, count) {
		while (call->queue < KFD_MAX_QUEUES && clock_now_ns(&system_clock) < give_up_ns &&
		       queues_resume_one(&target->queues, call->queue).cause == HOLD_PREEMPTION) {
			tracer_forward(target->root_fd, target->process.pid);
			poll(NULL, 0, WAKE_PAUSE_MS);
		}
	}
}

void target_release(struct hold_target *target)
{
	if (target->suspended)
		wake_destroys(target);
	kfd_debug_disable(&target->queues.driver);
	target->attached = target->suspended = false;
}
