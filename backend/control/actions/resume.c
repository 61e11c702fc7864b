#include "control/actions/resume.h"

#include <stdlib.h>

#include "control/actions/control_private.h"
#include "control/actions/manual_hold.h"
#include "node/process/pid_list.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

struct pending_resume {
	struct control *control;
	LIST_ENTRY(pending_resume) link;
	const struct snapshot *snapshot;
	const struct process *job;    /* in that snapshot; NULL for all */
	resume_describe_fn *describe; /* NULL if that snapshot has the names */
	void *context;
	const struct snapshot *names; /* what describe() returned */
};

static void free_resume(struct pending_resume *resume)
{
	LIST_REMOVE(resume, link);
	snapshot_release(resume->snapshot);
	free(resume);
}

/* A process that has exited since its resume is known by its pid alone. */
static struct job_title find_title(const struct pending_resume *resume,
				   const struct process *process)
{
	const struct process *named =
		resume->names ? snapshot_process(resume->names, process->id.pid) : NULL;

	return job_title(named ? named : process, 1);
}

static void report_resumed(const struct pending_resume *resume, const struct process *process,
			   const struct holders_released *result)
{
	const struct audit *audit = &resume->control->audit;
	const struct hold *hold = process->hold;
	char text[256] = "";

	if (hold && hold->by)
		text_format(text, sizeof(text), ", after %s under %.100s's hold",
			    units_duration(hold->held_ms.value * NS_PER_MS).text, hold->by);
	audit_event(audit, EVENT_INFO, "resumed", result->pid, "%s %s in %s%s%s",
		    hold ? "resumed" : "detached from", find_title(resume, process).text,
		    units_duration(result->took_ns).text, text,
		    result->killed ? "; its holder had to be killed" : "");
}

/* Raises the events for one process, and returns whether there were any. */
static bool report_result(struct pending_resume *resume, const struct holders_released *result)
{
	const struct process *process = snapshot_process(resume->snapshot, result->pid);
	struct audit *audit = &resume->control->audit;
	/* When one rank's holder leaves the others follow, so this one may have gone already. */
	bool was_held = result->held || process->hold;
	struct error error;

	if (result->cause) {
		error_set(&error, STATUS_FAILED, "%s", result->message);
		control_report_failure(resume->control, "resume", result->pid, &error);
	} else if (was_held) {
		report_resumed(resume, process, result);
	}
	if (result->repaired)
		audit_event(audit, EVENT_INFO, "repaired", result->pid,
			    "repaired %s, which was stuck in the driver",
			    find_title(resume, process).text);
	return result->cause || was_held || result->repaired;
}

/* If the list of processes has a gap, "nothing is held" could be untrue. */
static bool lists_every_process(const struct snapshot *snapshot)
{
	const struct source_status *pids = snapshot_source(snapshot, PID_LIST_SOURCE);

	if (!pids)
		pids = snapshot_source(snapshot, "kfd");
	return !pids || pids->state == SOURCE_OK;
}

static void handle_results(void *context, const struct holders_released *results, size_t count)
{
	struct pending_resume *resume = context;
	struct audit *audit = &resume->control->audit;
	const struct process *job = resume->job;
	bool has_reported = false;

	if (resume->describe)
		resume->names = resume->describe(resume->context, resume->snapshot);
	for_each(result, results, count)
		has_reported |= report_result(resume, result);
	if (resume->names)
		snapshot_release(resume->names);
	if (!has_reported && job)
		audit_event(audit, EVENT_INFO, "not-held", job->id.pid, "%s is not held",
			    job_title(job, 1).text);
	else if (!has_reported && lists_every_process(resume->snapshot))
		audit_event(audit, EVENT_INFO, "not-held", 0, "nothing is held");
	free_resume(resume);
}

static bool is_being_resumed(const struct control *control, const struct process *job)
{
	const struct pending_resume *resume;

	LIST_FOREACH(resume, &control->resumes, link)
		if (job && resume->job && resume->snapshot == control->snapshot &&
		    process_in_same_job(resume->job, job))
			return true;
	return false;
}

static void release_job(struct control *control, const struct process *job,
			resume_describe_fn *describe, void *context)
{
	/* This comes first, so that even a repeated resume calls off a suspend made in between. */
	manual_hold_give_up(control, job);
	if (is_being_resumed(control, job))
		return;
	const struct snapshot *snapshot = snapshot_retain(control->snapshot);
	struct pending_resume *resume = memory_alloc(1, sizeof(*resume));
	struct process_id *processes = NULL;
	size_t count = 0;

	*resume = (struct pending_resume){
		.control = control,
		.snapshot = snapshot,
		.job = job,
		.describe = describe,
		.context = context,
	};
	LIST_INSERT_HEAD(&control->resumes, resume, link);
	for_each(process, snapshot->processes, snapshot->process_count)
		if (process->id.start_time && (!job || process_in_same_job(job, process)))
			*ARRAY_PUSH(processes, count) = process->id;
	if (control->resume_listener)
		control->resume_listener(control->resume_context, job ? job->id.pid : 0);
	control->holders->ops->release(control->holders, processes, count, handle_results, resume);
	free(processes);
}

void resume_begin(struct control *control, const struct process *job)
{
	release_job(control, job, NULL, NULL);
}

void resume_begin_unnamed(struct control *control, resume_describe_fn *describe, void *context)
{
	release_job(control, NULL, describe, context);
}

bool resume_is_pending(const struct control *control)
{
	return !LIST_EMPTY(&control->resumes);
}

void resume_forget_all(struct control *control)
{
	for (struct pending_resume *resume = LIST_FIRST(&control->resumes), *next; resume;
	     resume = next) {
		next = LIST_NEXT(resume, link);
		free_resume(resume);
	}
}
