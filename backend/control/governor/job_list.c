#include "control/governor/job_list.h"

#include <stdlib.h>

#include "qos/limits.h"

struct gpu_set {
	bool has[LIMIT_GPUS];
};

/* What a snapshot says of one job. */
struct survey {
	bool has_online, has_unmarked, competes;
	size_t ranks, planned_ranks;
};

static size_t place_of(const struct snapshot *snapshot, const struct queue *queue)
{
	const struct gpu *gpu = snapshot_gpu(snapshot, queue->gpu_id);

	return gpu ? (size_t)(gpu - snapshot->gpus) : LIMIT_GPUS;
}

static bool find_online_gpus(const struct snapshot *snapshot, struct gpu_set *gpus)
{
	bool has_online = false;

	for_each(process, snapshot->processes, snapshot->process_count) {
		if (process->role != ROLE_ONLINE)
			continue;
		has_online = true;
		for_each(queue, process->queues, process->queue_count)
			if (place_of(snapshot, queue) < LIMIT_GPUS)
				gpus->has[place_of(snapshot, queue)] = true;
	}
	return has_online;
}

static bool uses_any(const struct snapshot *snapshot, const struct process *process,
		     const struct gpu_set *gpus)
{
	for_each(queue, process->queues, process->queue_count)
		if (place_of(snapshot, queue) < LIMIT_GPUS && gpus->has[place_of(snapshot, queue)])
			return true;
	return false;
}

static bool is_planned(const struct plan *plan, struct process_id id)
{
	for_each(planned, plan->processes, plan->count)
		if (process_id_equal(*planned, id))
			return true;
	return false;
}

static struct survey survey_job(const struct snapshot *snapshot, const struct ward *ward,
				const struct gpu_set *online_gpus)
{
	struct survey survey = { 0 };

	for_each(rank, snapshot->processes, snapshot->process_count) {
		if (!job_includes(&ward->leader, rank))
			continue;
		survey.has_online |= rank->role == ROLE_ONLINE;
		if (!rank->queue_count)
			continue;
		survey.has_unmarked |= rank->role == ROLE_NONE;
		survey.competes |= uses_any(snapshot, rank, online_gpus);
		survey.ranks++;
		survey.planned_ranks += is_planned(&ward->plan, rank->id);
	}
	return survey;
}

static const char *find_obstacle(const struct governor *governor, const struct survey *survey,
				 bool has_qps)
{
	if (!governor->has_online)
		return "no GPU process is online";
	if (!survey->competes)
		return "it shares no GPU with an online process";
	if (survey->has_online)
		return "one of its processes is online";
	if (survey->has_unmarked)
		return "not all of its ranks are marked offline";
	if (has_qps && !governor->settings->govern_rdma)
		return "it has connected QPs; --govern-rdma includes it";
	if (governor->control->snapshot->rdma.qps_incomplete && !governor->settings->govern_rdma)
		return "its QPs are unknown; --govern-rdma includes it";
	return NULL;
}

struct ward *wards_find(const struct governor *governor, const struct process *process)
{
	for_each_ward(ward,
		      governor) if (ward->leader.id.pid == process->id.pid
					    ? process_id_equal(ward->leader.id, process->id)
					    : job_includes(&ward->leader, process)) return ward;
	return NULL;
}

static struct ward *adopt(struct governor *governor)
{
	struct ward **link = &governor->wards;

	while (*link)
		link = &(*link)->next;
	*link = memory_alloc(1, sizeof(**link));
	(*link)->governor = governor;
	return *link;
}

static void review(struct ward *ward, const struct process *job, const struct gpu_set *online_gpus)
{
	const struct snapshot *snapshot = ward->governor->control->snapshot;
	bool has_qps = job_has_connected_qps(snapshot, job);

	ward->is_present = true;
	ward->leader = (struct process){ .id = job->id, .launcher_pid = job->launcher_pid };
	struct survey survey = survey_job(snapshot, ward, online_gpus);

	ward->title = job_title(job, survey.ranks);
	ward->competes = survey.competes;
	ward->obstacle = find_obstacle(ward->governor, &survey, has_qps);
	/* Ranks are held in step, so a change among them takes a new claim. */
	bool has_changed = survey.ranks != ward->plan.count ||
			   survey.ranks != survey.planned_ranks ||
			   (has_qps || snapshot->rdma.qps_incomplete) != ward->plan.may_stall_peers;

	if (ward->stage == WARD_ATTACHED && ward->obstacle)
		journal_note(&ward->governor->control->journal, EVENT_INFO, "ungoverned",
			     job->id.pid, "no longer governing %s: %s", ward->title.text,
			     ward->obstacle);
	if (ward->stage != WARD_FREE && (ward->obstacle || has_changed))
		ward_detach(ward);
	else if (ward->stage == WARD_FREE && !ward->obstacle && !ward->pause)
		ward_attach(ward, job);
}

static void review_all(struct governor *governor)
{
	const struct snapshot *snapshot = governor->control->snapshot;
	struct gpu_set online_gpus = { 0 };

	governor->has_online = find_online_gpus(snapshot, &online_gpus);
	for_each(process, snapshot->processes, snapshot->process_count) {
		if (process->role != ROLE_OFFLINE || !process->queue_count)
			continue;
		struct ward *ward = wards_find(governor, process);

		if (!ward || !ward->is_present)
			review(ward ? ward : adopt(governor), process, &online_gpus);
	}
}

/* A pause must outlast a job's spell without queues, and a snapshot that missed it. */
static bool is_finished(const struct ward *ward)
{
	const struct snapshot *snapshot = ward->governor->control->snapshot;

	if (ward->is_present || ward->stage != WARD_FREE)
		return false;
	return !ward->pause || (ward->pause_end_ns == TIME_NEVER && snapshot->process_count &&
				!snapshot_process(snapshot, ward->leader.id.pid));
}

void wards_review(struct governor *governor)
{
	for_each_ward(ward, governor) ward->is_present = false;
	if (governor->is_on)
		review_all(governor);
	for (struct ward **link = &governor->wards; *link;) {
		struct ward *ward = *link;

		if (!ward->is_present)
			ward_detach(ward);
		if (is_finished(ward)) {
			*link = ward->next;
			free(ward);
		} else {
			link = &ward->next;
		}
	}
}

bool wards_end_pauses(struct governor *governor)
{
	bool has_ended = false;

	for_each_ward(ward, governor)
	{
		if (ward->pause && governor_now_ns(governor) >= ward->pause_end_ns) {
			ward->pause = PAUSE_NONE;
			has_ended = true;
		}
	}
	return has_ended;
}

void wards_record_spans(struct governor *governor)
{
	bool any_held = false, any_running = false, any_changing = false;

	if (governor->settings->dry_run)
		return;
	for_each_ward(ward, governor)
	{
		if (ward->stage == WARD_FREE)
			continue;
		any_changing |= ward->stage != WARD_ATTACHED || !ward->is_answered;
		any_held |= ward->suspended;
		any_running |= !ward->suspended;
	}
	enum span_state state = any_held ? SPAN_HELD : SPAN_RUNNING;

	timeline_set_governed(&governor->control->timeline,
			      any_changing || (any_held && any_running) ? SPAN_UNKNOWN : state,
			      governor_now_ns(governor));
}

void wards_forget_all(struct governor *governor)
{
	struct holders *holders = governor->control->holders;

	while (governor->wards) {
		struct ward *ward = governor->wards;

		if (ward->stage != WARD_FREE && !governor->settings->dry_run)
			holders->ops->leave(holders, ward->claim);
		governor->wards = ward->next;
		free(ward);
	}
}
