/*
 * The checks of `doctor TARGET`: whether a job can be held, and what to know before doing so.
 */
#include <unistd.h>

#include "control/actions/job.h"
#include "qos/text.h"
#include "tools/doctor/checks.h"

static struct finding check_process(const struct system_info *info)
{
	const struct target_process_info *target = &info->target;
	struct error error;

	if (info->is_live && !info->access.in_host_pid_namespace)
		return finding_format(CHECK_UNKNOWN, "known only in the host's pid namespace");
	if (!preflight_check_target(&target->facts, &error) ||
	    !preflight_check_hold(&(struct hold_facts){ .pid = target->hold.pid,
							.lacks_queues = target->hold.lacks_queues },
				  &error))
		return finding_format(CHECK_FAILED, "%s", error.text);
	return finding_format(CHECK_OK, "%s has %zu queue%s", job_title(target->process, 1).text,
			      target->process->queue_count,
			      text_plural(target->process->queue_count));
}

static struct finding check_tracer(const struct system_info *info)
{
	struct hold_facts facts = info->target.hold;
	struct error error;

	/* Other checks report these obstacles, so only a tracer remains to be reported here. */
	facts.lacks_queues = facts.lacks_scheduler = facts.lacks_cwsr = false;
	facts.incapable_gpu = NULL;
	facts.hazard = hold_outcome(HOLD_OK, 0);
	if (!preflight_check_hold(&facts, &error))
		return finding_format(CHECK_FAILED, "%s", error.text);
	return finding_format(CHECK_OK, "no debugger is in the way");
}

static struct finding check_hazards(const struct system_info *info)
{
	const struct hold_facts *facts = &info->target.hold;
	struct hold_outcome hazard = facts->hazard;
	struct error error;
	bool is_unread =
		hazard.cause == HOLD_HAZARDS_UNKNOWN ||
		(hazard.cause == HOLD_SDMA_HAZARD && hazard.detail == SDMA_HAZARD_NO_RUNLIST);

	if (!info->access.in_host_pid_namespace)
		return finding_format(CHECK_UNKNOWN, "known only in the host's pid namespace");
	if (preflight_check_hold(&(struct hold_facts){ .pid = facts->pid, .hazard = hazard },
				 &error))
		return finding_format(CHECK_OK, "suspending it meets no known driver bug");
	/* Root, who would place the hold, may be able to read what we cannot. */
	return finding_format(is_unread && geteuid() ? CHECK_UNKNOWN : CHECK_FAILED, "%s",
			      error.text);
}

static struct finding check_role(const struct system_info *info)
{
	const struct target_process_info *target = &info->target;

	if (target->online_pid)
		return finding_format(
			CHECK_FAILED,
			"process %d is online, so its job is never held; if that is wrong, "
			"narrow the --online match",
			target->online_pid);
	return finding_format(CHECK_OK, "%s",
			      target->process->role == ROLE_OFFLINE
				      ? "offline"
				      : "none, so the console asks first and no governor holds it");
}

static struct finding check_job(const struct system_info *info)
{
	const struct target_process_info *target = &info->target;

	if (target->has_connected_qps)
		return finding_format(
			CHECK_WARNING,
			"it has connected QPs, so peers on other nodes wait while it is "
			"held; keep holds well under their collective timeout");
	if (target->ranks > 1)
		return finding_format(CHECK_OK, "%zu local ranks, which are held together",
				      target->ranks);
	return finding_format(CHECK_OK, "a process on its own");
}

static struct finding check_state(const struct system_info *info)
{
	const struct process *process = info->target.process;

	if (process->hold)
		return finding_format(CHECK_WARNING, "held by %s; `gputop-qos resume %d` ends that",
				      process->hold->by ?: "someone", process->id.pid);
	if (process->state == PROCESS_OFF_RUNLIST)
		return finding_format(
			CHECK_WARNING,
			"its queues are off the GPU, and not by a hold that we can see; look "
			"in dmesg for an eviction, a fault or a reset");
	if (process->state == PROCESS_UNKNOWN)
		return finding_format(CHECK_UNKNOWN, "its queues' progress is not to be seen");
	return finding_format(CHECK_OK, "%s", enum_word(&process_state_names, process->state));
}

const struct doctor_check checks_process[] = {
	{ "process", check_process, NEEDS_PID | NEEDS_GPUS },
	{ "tracer", check_tracer, NEEDS_PROCESS | NEEDS_LIVE },
	{ "hazards", check_hazards, NEEDS_PROCESS | NEEDS_LIVE },
	{ "role", check_role, NEEDS_PROCESS },
	{ "job", check_job, NEEDS_PROCESS },
	{ "state", check_state, NEEDS_PROCESS },
	{ 0 },
};
