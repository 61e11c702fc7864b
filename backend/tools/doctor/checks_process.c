/* Whether one process can be held. */
#include "control/actions/job.h"
#include "qos/text.h"
#include "tools/doctor/checks.h"

static struct finding check_process(const struct evidence *evidence)
{
	const struct target_evidence *target = &evidence->target;
	struct error error;

	if (evidence->is_live && !evidence->access.in_host_pid_namespace)
		return finding_of(CHECK_UNKNOWN, "known only in the host's pid namespace");
	if (!refusals_check_target(&target->facts, &error) ||
	    !refusals_check_hold(&(struct hold_facts){ .pid = target->hold.pid,
						       .lacks_queues = target->hold.lacks_queues },
				 &error))
		return finding_of(CHECK_FAILED, "%s", error.text);
	return finding_of(CHECK_OK, "%s has %zu queue%s", job_title(target->process, 1).text,
			  target->process->queue_count, text_plural(target->process->queue_count));
}

static struct finding check_tracer(const struct evidence *evidence)
{
	struct hold_facts facts = evidence->target.hold;
	struct error error;

	/* These have checks of their own. */
	facts.lacks_queues = facts.lacks_scheduler = facts.lacks_cwsr = false;
	facts.incapable_gpu = NULL;
	if (!refusals_check_hold(&facts, &error))
		return finding_of(CHECK_FAILED, "%s", error.text);
	return finding_of(CHECK_OK, "no debugger is in the way");
}

static struct finding check_role(const struct evidence *evidence)
{
	const struct target_evidence *target = &evidence->target;

	if (target->online_pid)
		return finding_of(
			CHECK_FAILED,
			"process %d is online, so its job is never held; if that is wrong, "
			"narrow the --online match",
			target->online_pid);
	return finding_of(CHECK_OK, "%s",
			  target->process->role == ROLE_OFFLINE
				  ? "offline"
				  : "none, so the console asks first and no governor holds it");
}

static struct finding check_job(const struct evidence *evidence)
{
	const struct target_evidence *target = &evidence->target;

	if (target->has_connected_qps)
		return finding_of(CHECK_WARNING,
				  "it has connected QPs, so peers on other nodes wait while it is "
				  "held; keep holds well under their collective timeout");
	if (target->ranks > 1)
		return finding_of(CHECK_OK, "%zu local ranks, which are held together",
				  target->ranks);
	return finding_of(CHECK_OK, "a process on its own");
}

static struct finding check_state(const struct evidence *evidence)
{
	const struct process *process = evidence->target.process;

	if (process->hold)
		return finding_of(CHECK_WARNING, "held by %s; `gputop-qos resume %d` ends that",
				  process->hold->by ?: "someone", process->id.pid);
	if (process->state == PROCESS_OFF_RUNLIST)
		return finding_of(
			CHECK_WARNING,
			"its queues are off the GPU, and not by a hold that we can see; look "
			"in dmesg for an eviction, a fault or a reset");
	if (process->state == PROCESS_UNKNOWN)
		return finding_of(CHECK_UNKNOWN, "its queues' progress is not to be seen");
	return finding_of(CHECK_OK, "%s", enum_word(&process_state_names, process->state));
}

const struct check_row checks_of_process[] = {
	{ "process", check_process, NEEDS_PID | NEEDS_GPUS },
	{ "tracer", check_tracer, NEEDS_PROCESS | NEEDS_LIVE },
	{ "role", check_role, NEEDS_PROCESS },
	{ "job", check_job, NEEDS_PROCESS },
	{ "state", check_state, NEEDS_PROCESS },
	{ 0 },
};
