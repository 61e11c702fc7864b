#include "control/actions/preflight.h"

#include "hold/protocol/error_text.h"

/* Refuses with the words that a holder would use for the same cause. */
static bool refuse_as_holder(struct hold_outcome outcome, pid_t pid, struct error *error)
{
	char text[HOLD_ERROR_TEXT_SIZE];

	return error_set(error, STATUS_REFUSED, "%s", hold_error_text(outcome, pid, text));
}

bool preflight_check_caller(const struct caller_facts *facts, struct error *error)
{
	if (facts->is_capture)
		return error_set(error, STATUS_REFUSED,
				 "a captured tree has no processes to act on; leave out --root");
	if (facts->is_readonly)
		return error_set(error, STATUS_REFUSED,
				 "--readonly forbids every action; start without it");
	if (facts->lacks_root)
		return refuse_as_holder(hold_outcome(HOLD_NOT_ROOT, 0), 0, error);
	if (facts->in_other_namespace)
		return refuse_as_holder(hold_outcome(HOLD_PID_NAMESPACE, 0), 0, error);
	return true;
}

bool preflight_check_target(const struct target_facts *facts, struct error *error)
{
	const char *fix = "`gputop-qos snapshot` lists the GPU processes";

	if (facts->pid == 1)
		return error_set(error, STATUS_REFUSED,
				 "pid 1 is the host's init and is never held; a container's first "
				 "process has another pid on the host, and %s",
				 fix);
	if (facts->is_self)
		return error_set(error, STATUS_REFUSED, "process %d is gputop-qos itself; %s",
				 facts->pid, fix);
	if (facts->is_gone)
		return error_set(error, STATUS_REFUSED, "there is no process %d; %s", facts->pid,
				 fix);
	if (facts->lacks_gpu && facts->gpu_descendant)
		return error_set(error, STATUS_REFUSED,
				 "process %d is not a GPU process; its descendant %d is one",
				 facts->pid, facts->gpu_descendant);
	if (facts->lacks_gpu)
		return error_set(error, STATUS_REFUSED, "process %d is not a GPU process; %s",
				 facts->pid, fix);
	return true;
}

bool preflight_check_hold(const struct hold_facts *facts, struct error *error)
{
	if (facts->lacks_queues)
		return error_set(error, STATUS_REFUSED,
				 "process %d has no GPU queues; try again once it has started work",
				 facts->pid);
	if (facts->lacks_scheduler)
		return error_set(
			error, STATUS_REFUSED,
			"amdgpu runs with sched_policy=2, which cannot suspend queues; load "
			"it with sched_policy=0");
	if (facts->lacks_cwsr)
		return error_set(
			error, STATUS_REFUSED,
			"amdgpu runs with cwsr_enable=0, so a suspension could time out and "
			"reset the GPU; load it with cwsr_enable=1");
	if (facts->incapable_gpu)
		return error_set(error, STATUS_REFUSED,
				 "GPU %d lacks the debug capability that suspending takes; install "
				 "the driver and firmware of Linux 6.5 or ROCm 5.7, or later",
				 facts->incapable_gpu->index);
	if (facts->tracer)
		return error_set(error, STATUS_REFUSED,
				 "process %d is traced by %s (pid %d); detach that debugger first",
				 facts->pid, facts->tracer_name, facts->tracer);
	if (facts->hazard.cause)
		return refuse_as_holder(facts->hazard, facts->pid, error);
	return true;
}

enum hold_cause preflight_hold_cause(const struct hold_facts *facts)
{
	if (facts->lacks_queues || facts->lacks_scheduler || facts->lacks_cwsr ||
	    facts->incapable_gpu)
		return HOLD_OK;
	return facts->tracer ? HOLD_TRACED : facts->hazard.cause;
}
