/* Adds up how long each job was held and governed between two snapshots; see summarize.h. */
#include <stdlib.h>

#include "export/history/summarize.h"
#include "qos/limits.h"
#include "qos/text.h"

/* The governor's counters lag the snapshots, so they may gain this much more than the interval. */
#define COUNTER_LAG_MS 5000

/* What one job did in the interval. Its processes overlap in time, so the longest counts. */
struct job_interval {
	const struct process *process; /* the first that was seen */
	const struct hold *hold;       /* an operator's or a script's, or NULL */
	int64_t held_ms;	       /* by that hold */
	bool is_governed;
	int64_t governor_held_ms;
};

struct job_intervals {
	struct job_interval *jobs;
	size_t count;
};

/* People know a job by its label, so all that share a label and a user count as one. */
static bool is_same_job(const struct process *one, const struct process *other)
{
	if (one->job || other->job)
		return text_equal(one->job, other->job) && text_equal(one->user, other->user);
	return process_in_same_job(one, other);
}

/* Returns NULL if the list is full. */
static struct job_interval *find_or_add_interval(struct job_intervals *list,
						 const struct process *process)
{
	for_each(job, list->jobs, list->count)
		if (is_same_job(job->process, process))
			return job;
	if (list->count == LIMIT_SUMMARY_ROWS)
		return NULL;
	struct job_interval *added = ARRAY_PUSH(list->jobs, list->count);

	added->process = process;
	return added;
}

static void note_manual_hold(struct job_intervals *list, const struct process *process,
			     int64_t held_ms)
{
	struct job_interval *job = held_ms > 0 ? find_or_add_interval(list, process) : NULL;

	if (job && held_ms > job->held_ms) {
		job->hold = process->hold;
		job->held_ms = held_ms;
	}
}

/*
 * Returns for how much of the interval a hold lasted that ended within it. Only the program that
 * ended it knows when, so for another's hold we take its deadline or else the middle.
 */
static int64_t estimate_last_part(const struct snapshot_interval *interval,
				  const struct process *process)
{
	struct opt_int left_ms = process->hold->left_ms;

	if (left_ms.known && left_ms.value <= interval->duration_ms)
		return left_ms.value;
	/* The end of its own hold makes a program take a snapshot at once. */
	return process->hold->ours ? interval->duration_ms : interval->duration_ms / 2;
}

static void note_manual_holds(struct job_intervals *list, const struct snapshot_interval *interval)
{
	for_each(process, interval->after->processes, interval->after->process_count) {
		if (!process_is_held_by_hand(process))
			continue;
		struct opt_int held_ms = process->hold->held_ms;

		note_manual_hold(list, process,
				 held_ms.known ? MIN(held_ms.value, interval->duration_ms)
					       : interval->duration_ms);
	}
	for_each(process, interval->before->processes, interval->before->process_count) {
		const struct process *later = snapshot_process(interval->after, process->id.pid);

		if (process_is_held_by_hand(process) && !(later && process_is_held_by_hand(later)))
			note_manual_hold(list, process, estimate_last_part(interval, process));
	}
}

static const struct governed_job *find_governed_job(const struct governor_status *governor, int pid)
{
	for_each(job, governor->jobs, MIN(governor->job_count, LIMIT_PROCESSES))
		if (job->pid == pid)
			return job;
	return NULL;
}

/*
 * The governor toggles far more often than snapshots are taken, so its own counters say how long it
 * held @job. An old recording has only their sum, but that governor held all its jobs together.
 */
static int64_t count_governor_held_ms(const struct snapshot_interval *interval,
				      const struct governed_job *job, size_t governed_count)
{
	const struct governor_status *before = interval->before->governor;
	const struct governor_status *after = interval->after->governor;

	if (!before || before->pid != after->pid)
		return 0;
	const struct governed_job *earlier = find_governed_job(before, job->pid);
	int64_t gain_ms = job->held_ms.known
				  ? job->held_ms.value - (earlier ? earlier->held_ms.value : 0)
				  : (after->held_ms - before->held_ms) / (int64_t)governed_count;

	return MIN(MAX(gain_ms, 0), 2 * interval->duration_ms + COUNTER_LAG_MS);
}

static void note_governed_jobs(struct job_intervals *list, const struct snapshot_interval *interval)
{
	const struct governor_status *governor = interval->after->governor;
	size_t governed_count = 0;

	if (!governor || governor->dry_run)
		return;
	for_each(governed, governor->jobs, governor->job_count)
		governed_count += governed->governed;
	for_each(governed, governor->jobs, MIN(governor->job_count, LIMIT_PROCESSES)) {
		const struct process *process = snapshot_process(interval->after, governed->pid);
		struct job_interval *job =
			process && governed->governed ? find_or_add_interval(list, process) : NULL;

		if (!job)
			continue;
		int64_t held_ms =
			count_governor_held_ms(interval, governed, MAX(governed_count, 1));

		job->is_governed = true;
		job->governor_held_ms = MAX(job->governor_held_ms, held_ms);
	}
}

/* Returns NULL if the summary is full. */
static struct summary_job *find_or_add_job(struct summary *summary, const struct process *process)
{
	char by_pid[32];
	const char *label =
		process->job ? process->job
			     : text_format(by_pid, sizeof(by_pid), "pid:%d", process->id.pid);

	for_each(job, summary->jobs, summary->job_count)
		if (text_equal(job->job, label) && text_equal(job->user, process->user))
			return job;
	if (summary->job_count == LIMIT_SUMMARY_ROWS)
		return NULL;
	struct summary_job *added = ARENA_PUSH(&summary->arena, summary->jobs, summary->job_count);

	added->job = arena_text(&summary->arena, label);
	added->user = arena_text(&summary->arena, process->user);
	added->name = arena_text(&summary->arena, process->name);
	added->pid = process->id.pid;
	return added;
}

static void add_held_time(struct arena *arena, struct summary_job *job, struct summary_hold more)
{
	for_each(hold, job->holds, job->hold_count) {
		if (text_equal(hold->by, more.by) && text_equal(hold->kind, more.kind)) {
			hold->held_ms += more.held_ms;
			return;
		}
	}
	*ARENA_PUSH(arena, job->holds, job->hold_count) =
		(struct summary_hold){ arena_text(arena, more.by), arena_text(arena, more.kind),
				       more.held_ms };
}

void summarize_jobs(struct summary *summary, const struct snapshot_interval *interval)
{
	struct job_intervals list = { 0 };

	if (!interval->before)
		return;
	note_manual_holds(&list, interval);
	note_governed_jobs(&list, interval);
	for_each(job, list.jobs, list.count) {
		struct summary_job *entry = find_or_add_job(summary, job->process);

		if (!entry)
			continue;
		entry->governed_ms += job->is_governed ? interval->duration_ms : 0;
		/* While someone holds a job by hand, the governor's toggles change nothing. */
		if (job->hold)
			add_held_time(&summary->arena, entry,
				      (struct summary_hold){ job->hold->by, job->hold->kind,
							     job->held_ms });
		else if (job->governor_held_ms)
			add_held_time(&summary->arena, entry,
				      (struct summary_hold){ "governor", "governor",
							     job->governor_held_ms });
	}
	free(list.jobs);
}
