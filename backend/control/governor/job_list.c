#include "control/governor/job_list.h"

#include <stdlib.h>

#include "control/governor/service_list.h"
#include "qos/strbuf.h"

/* What a snapshot says of one job. */
struct job_summary {
	bool has_online, has_unmarked;
	struct gpu_set gpus;
	size_t ranks;	      /* its processes that have queues */
	size_t planned_ranks; /* those of them that the present claim covers */
};

static bool is_planned(const struct hold_plan *plan, struct process_id id)
{
	for_each(planned, plan->processes, plan->count)
		if (process_id_equal(*planned, id))
			return true;
	return false;
}

static struct job_summary summarize_job(const struct snapshot *snapshot,
					const struct offline_job *job)
{
	struct job_summary summary = { 0 };

	for_each(rank, snapshot->processes, snapshot->process_count) {
		if (!process_in_same_job(&job->leader, rank))
			continue;
		summary.has_online |= rank->role == ROLE_ONLINE;
		if (!rank->queue_count)
			continue;
		summary.has_unmarked |= rank->role == ROLE_NONE;
		gpu_set_add_all(&summary.gpus, snapshot_process_gpus(snapshot, rank));
		summary.ranks++;
		summary.planned_ranks += is_planned(&job->plan, rank->id);
	}
	return summary;
}

static bool has_service_on(const struct governor *governor, const struct gpu_set *gpus)
{
	for_each_service(service, governor)
		if (gpu_set_overlaps(&service->gpus, gpus))
			return true;
	return false;
}

/* Returns why the job must not be governed, in words for the operator, or NULL if it may be. */
static const char *find_obstacle(const struct governor *governor, const struct job_summary *summary,
				 bool has_qps)
{
	if (roles_lack_shared_rules(control_roles(governor->control)))
		return "another program's roles are unknown; see `gputop-qos doctor`";
	if (!governor->has_online)
		return "no GPU process is online";
	if (!has_service_on(governor, &summary->gpus))
		return "it shares no GPU with an online process";
	if (!gpu_set_overlaps(&governor->fallback->gpus, &summary->gpus))
		return "the governor is off for the services on its GPUs";
	if (governor->awaits_exclusions)
		return "the list of jobs that are turned off has not been read yet";
	if (summary->has_online)
		return "one of its processes is online";
	if (summary->has_unmarked)
		return "not all of its ranks are marked offline";
	if (has_qps && !governor_settings(governor)->govern_rdma)
		return "it has connected QPs; --govern-rdma includes it";
	if (control_snapshot(governor->control)->rdma.qps_incomplete &&
	    !governor_settings(governor)->govern_rdma)
		return "its QPs are unknown; --govern-rdma includes it";
	return NULL;
}

static bool is_rank_of(const struct offline_job *job, const struct process *process)
{
	return job->leader.id.pid == process->id.pid ? process_id_equal(job->leader.id, process->id)
						     : process_in_same_job(&job->leader, process);
}

/* Once pids are reused, a job that has ended can match too, so one that is present comes first. */
struct offline_job *job_list_find(const struct governor *governor, const struct process *process)
{
	struct offline_job *found = NULL;

	for_each_job(job, governor)
		if (is_rank_of(job, process) && (!found || job->is_present))
			found = job;
	return found;
}

static struct offline_job *add_job(struct governor *governor)
{
	struct offline_job *job = memory_alloc(1, sizeof(*job));

	job->governor = governor;
	TAILQ_INSERT_TAIL(&governor->jobs, job, link);
	return job;
}

/*
 * Pauses @job without an end exactly while one of its ranks is turned off. Ranks that came later
 * are then turned off too, so that the job stays off when the first ones have exited.
 */
static void apply_exclusion(struct offline_job *job, const struct process *first_rank)
{
	const struct snapshot *snapshot = control_snapshot(job->governor->control);
	struct exclusions *list = &job->governor->exclusions;
	const struct exclusion *found = exclusions_find_job(list, snapshot, first_rank);

	if (!found) {
		if (job->pause_end_ns == TIME_NEVER)
			job->pause = PAUSE_NONE;
		return;
	}
	struct exclusion entry = *found;

	exclusions_add_job(list, snapshot, first_rank, entry.who);
	offline_job_pause(job, PAUSE_OPERATOR, TIME_NEVER,
			  strbuf_format("%s turned it off for this job", entry.who).text);
}

static bool has_old_terms(const struct offline_job *job)
{
	const struct settings *settings = governor_settings(job->governor);

	return job->grace != settings->grace || job->release_signals != settings->release_signals ||
	       job->min_run_ns != policy_config_min_run_ns(settings, job->plan.has_several_ranks,
							   job->plan.may_stall_peers);
}

/* Refreshes what is known of @job from the snapshot, and attaches or detaches to fit that. */
static void update_job(struct offline_job *job, const struct process *first_rank)
{
	const struct snapshot *snapshot = control_snapshot(job->governor->control);
	bool has_qps = job_has_connected_qps(snapshot, first_rank);

	job->is_present = true;
	job->leader =
		(struct process){ .id = first_rank->id, .launcher_pid = first_rank->launcher_pid };
	struct job_summary summary = summarize_job(snapshot, job);

	job->title = job_title(first_rank, summary.ranks);
	job->gpus = summary.gpus;
	job->obstacle = find_obstacle(job->governor, &summary, has_qps);
	apply_exclusion(job, first_rank);
	/* A claim fixes its ranks and its minimum run, so a change in those needs a new one. */
	bool has_changed = summary.ranks != job->plan.count ||
			   summary.ranks != summary.planned_ranks ||
			   (has_qps || snapshot->rdma.qps_incomplete) != job->plan.may_stall_peers;

	/* After a reload, a claim's terms are replaced only while that ends no hold. */
	has_changed |= job->stage == JOB_ATTACHED && !job->asked_to_suspend && has_old_terms(job);
	if (job->stage == JOB_ATTACHED && job->obstacle)
		audit_event(control_audit(job->governor->control), EVENT_INFO, "ungoverned",
			    first_rank->id.pid, "no longer governing %s: %s", job->title.text,
			    job->obstacle);
	/* No plan is made while there is an obstacle, so the tracer may leave unseen. */
	if (job->obstacle && job->refusal == REFUSAL_TRACED)
		job->refusal = REFUSAL_NONE;
	if (job->obstacle || (offline_job_has_claim(job) && has_changed))
		offline_job_detach(job);
	else if (job->stage == JOB_DETACHED && !job->pause)
		offline_job_attach(job);
}

static void update_present_jobs(struct governor *governor)
{
	const struct snapshot *snapshot = control_snapshot(governor->control);

	governor->has_online = false;
	for_each(process, snapshot->processes, snapshot->process_count)
		governor->has_online |= process->role == ROLE_ONLINE;
	for_each(process, snapshot->processes, snapshot->process_count) {
		if (process->role != ROLE_OFFLINE || !process->queue_count)
			continue;
		struct offline_job *job = job_list_find(governor, process);

		if (!job || !job->is_present)
			update_job(job ? job : add_job(governor), process);
	}
}

/*
 * A paused job stays listed, so that its pause outlasts a time without queues or a snapshot that
 * missed it. A pause without an end is dropped only when the process has gone.
 */
static bool can_be_removed(const struct offline_job *job)
{
	const struct snapshot *snapshot = control_snapshot(job->governor->control);
	const struct process *leader = snapshot_process(snapshot, job->leader.id.pid);

	if (job->is_present || job->stage != JOB_DETACHED)
		return false;
	return !job->pause || (job->pause_end_ns == TIME_NEVER && snapshot->process_count &&
			       !(leader && process_id_equal(leader->id, job->leader.id)));
}

/* A job that is being resumed may be back on the GPU before its holders have said so. */
static bool are_jobs_off_gpus(const struct governed_service *service)
{
	for_each_job(job, service->governor)
		if (job->is_present && gpu_set_overlaps(&job->gpus, &service->gpus) &&
		    !(job->stage == JOB_ATTACHED && job->suspended && job->asked_to_suspend))
			return false;
	return true;
}

static void tell_policies_of_jobs(struct governor *governor)
{
	for_each_service(service, governor)
		policy_note_jobs(&service->policy, are_jobs_off_gpus(service),
				 governor_now_ns(governor));
}

void job_list_update(struct governor *governor)
{
	for_each_job(job, governor)
		job->is_present = false;
	if (governor->is_on)
		update_present_jobs(governor);
	for (struct offline_job *job = TAILQ_FIRST(&governor->jobs), *next; job; job = next) {
		next = TAILQ_NEXT(job, link);
		if (!job->is_present)
			offline_job_detach(job);
		if (can_be_removed(job)) {
			TAILQ_REMOVE(&governor->jobs, job, link);
			offline_job_free(job);
		}
	}
	job_list_apply_decisions(governor);
	tell_policies_of_jobs(governor);
}

bool job_list_end_pauses(struct governor *governor)
{
	bool has_ended = false;

	for_each_job(job, governor) {
		if (job->pause && governor_now_ns(governor) >= job->pause_end_ns) {
			job->pause = PAUSE_NONE;
			has_ended = true;
		}
	}
	return has_ended;
}

/* Returns the state of the governed jobs on @gpus, or with NULL of all governed jobs. */
static enum offline_state find_hold_state(const struct governor *governor,
					  const struct gpu_set *gpus)
{
	bool any_held = false, any_running = false, any_changing = false;

	for_each_job(job, governor) {
		if (!offline_job_has_claim(job) || (gpus && !gpu_set_overlaps(&job->gpus, gpus)))
			continue;
		any_changing |= job->stage != JOB_ATTACHED || !job->is_confirmed;
		any_held |= job->suspended;
		any_running |= !job->suspended;
	}
	if (any_changing || (any_held && any_running))
		return OFFLINE_UNKNOWN;
	return any_held ? OFFLINE_HELD : OFFLINE_RUNNING;
}

void job_list_record_hold_state(struct governor *governor)
{
	struct offline_states states = { .node = OFFLINE_RUNNING };

	if (governor_settings(governor)->dry_run)
		return;
	for_each_service(service, governor)
		if (service != governor->fallback)
			offline_states_add(&states, find_hold_state(governor, &service->gpus),
					   service->gpus);
	states.node = find_hold_state(governor, NULL);
	tell_policies_of_jobs(governor);
	control_set_governed_states(governor->control, &states);
}

void job_list_apply_decisions(struct governor *governor)
{
	for_each_job(job, governor)
		offline_job_apply_decision(job);
	job_list_record_hold_state(governor);
}

void job_list_free(struct governor *governor)
{
	for (struct offline_job *job = TAILQ_FIRST(&governor->jobs), *next; job; job = next) {
		next = TAILQ_NEXT(job, link);
		offline_job_free(job);
	}
	TAILQ_INIT(&governor->jobs);
}
