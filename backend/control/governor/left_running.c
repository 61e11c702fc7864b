#include "control/governor/left_running.h"

#include <stdlib.h>

#include "control/governor/job_list.h"
#include "control/governor/service_list.h"

/* Returns whether @other, which may be NULL, is suspended whenever @job is. */
static bool is_held_with(const struct offline_job *job, const struct offline_job *other)
{
	if (!other || !offline_job_should_be_governed(other))
		return false;
	for_each_service(service, job->governor)
		if (governed_service_uses(service, &job->gpus) &&
		    !governed_service_uses(service, &other->gpus))
			return false;
	return true;
}

/* @owners has the job of each of the snapshot's processes, or NULL. */
static void warn_about_job(struct offline_job *job, const struct snapshot *snapshot,
			   struct offline_job *const *owners)
{
	const struct process *leader = snapshot_process(snapshot, job->leader.id.pid);
	const struct process *first = NULL;
	size_t count = 0;

	for_each(other, snapshot->processes, leader ? snapshot->process_count : 0) {
		if (other->state != PROCESS_HELD && job_may_include(leader, other) &&
		    !is_held_with(job, owners[other - snapshot->processes])) {
			first = first ? first : other;
			count++;
		}
	}
	if (!first)
		return;
	job->has_warned_of_left_running = true;
	audit_event(control_audit(job->governor->control), EVENT_WARNING, "left-running",
		    leader->id.pid, "governor: %s",
		    job_describe_left_running(leader, first, count).text);
}

static struct offline_job **list_owners(const struct governor *governor,
					const struct snapshot *snapshot)
{
	struct offline_job **owners =
		memory_alloc(snapshot->process_count, sizeof(struct offline_job *));

	for (size_t i = 0; i < snapshot->process_count; i++)
		owners[i] = job_list_find(governor, &snapshot->processes[i]);
	return owners;
}

void left_running_warn(struct governor *governor)
{
	const struct snapshot *snapshot = control_snapshot(governor->control);
	struct offline_job **owners = NULL;

	for_each_job(job, governor) {
		if (job->stage != JOB_ATTACHED || !job->times.held_ns ||
		    job->has_warned_of_left_running)
			continue;
		if (!owners)
			owners = list_owners(governor, snapshot);
		warn_about_job(job, snapshot, owners);
	}
	free(owners);
}
