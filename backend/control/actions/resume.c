#include "control/actions/resume.h"

#include <stdlib.h>

#include "control/actions/manual_hold.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

struct pending_resume {
	struct control *control;
	struct pending_resume *next;
	const struct snapshot *snapshot;
	const struct process *job; /* in that snapshot; NULL for all */
};

static void forget(struct pending_resume *resume)
{
	struct pending_resume **link = &resume->control->resumes;

	while (*link != resume)
		link = &(*link)->next;
	*link = resume->next;
	snapshot_release(resume->snapshot);
	free(resume);
}

static void report_resumed(struct audit *audit, const struct process *process,
			   const struct holders_released *result)
{
	const struct hold *hold = process->hold;
	char text[256] = "";

	if (hold && hold->by)
		text_format(text, sizeof(text), ", after %s under %.100s's hold",
			    units_duration(hold->held_ms.value * NS_PER_MS).text, hold->by);
	audit_event(audit, EVENT_INFO, "resumed", result->pid, "%s %s in %s%s%s",
		    hold ? "resumed" : "detached from", job_title(process, 1).text,
		    units_duration(result->took_ns).text, text,
		    result->killed ? "; its holder had to be killed" : "");
}

/* Returns whether there was anything to say. */
static bool report(struct pending_resume *resume, const struct holders_released *result)
{
	const struct process *process = snapshot_process(resume->snapshot, result->pid);
	struct audit *audit = &resume->control->audit;
	/* Ranks follow each other out, so a holder may be gone before it is told. */
	bool was_held = result->held || process->hold;
	struct error error;

	if (result->cause) {
		error_set(&error, STATUS_FAILED, "%s", result->message);
		audit_failure(audit, "resume", result->pid, &error);
	} else if (was_held) {
		report_resumed(audit, process, result);
	}
	if (result->repaired)
		audit_event(audit, EVENT_INFO, "repaired", result->pid,
			    "repaired %s, which was stuck in the driver",
			    job_title(process, 1).text);
	return result->cause || was_held || result->repaired;
}

static void finish(void *context, const struct holders_released *results, size_t count)
{
	struct pending_resume *resume = context;
	struct audit *audit = &resume->control->audit;
	const struct process *job = resume->job;
	bool has_reported = false;

	for_each(result, results, count)
		has_reported |= report(resume, result);
	if (!has_reported && job)
		audit_event(audit, EVENT_INFO, "not-held", job->id.pid, "%s is not held",
			    job_title(job, 1).text);
	else if (!has_reported)
		audit_event(audit, EVENT_INFO, "not-held", 0, "nothing is held");
	forget(resume);
}

static bool is_under_way(const struct control *control, const struct process *job)
{
	for (const struct pending_resume *each = control->resumes; each; each = each->next)
		if (job && each->job && each->snapshot == control->snapshot &&
		    job_includes(each->job, job))
			return true;
	return false;
}

void resume_begin(struct control *control, const struct process *job)
{
	if (is_under_way(control, job))
		return;
	const struct snapshot *snapshot = snapshot_retain(control->snapshot);
	struct pending_resume *resume = memory_alloc(1, sizeof(*resume));
	struct process_id *processes = NULL;
	size_t count = 0;

	*resume = (struct pending_resume){ control, control->resumes, snapshot, job };
	control->resumes = resume;
	for_each(process, snapshot->processes, snapshot->process_count)
		if (process->id.start_time && (!job || job_includes(job, process)))
			*ARRAY_PUSH(processes, count) = process->id;
	manual_hold_give_up(control, job);
	if (control->tell_resume)
		control->tell_resume(control->resume_context, job ? job->id.pid : 0);
	control->holders->ops->release(control->holders, processes, count, finish, resume);
	free(processes);
}

void resume_forget_all(struct control *control)
{
	for (struct pending_resume *each = control->resumes, *next; each; each = next) {
		next = each->next;
		forget(each);
	}
}
