#include "control/actions/resume.h"

#include <stdlib.h>

#include "control/actions/manual_hold.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

struct resumption {
	struct control *control;
	struct resumption *next;
	const struct snapshot *snapshot;
	const struct process *job; /* in that snapshot; NULL for all */
};

static void forget(struct resumption *resumption)
{
	struct resumption **link = &resumption->control->resumptions;

	while (*link != resumption)
		link = &(*link)->next;
	*link = resumption->next;
	snapshot_release(resumption->snapshot);
	free(resumption);
}

static void report_resumed(struct journal *journal, const struct process *process,
			   const struct holders_released *result)
{
	const struct hold *hold = process->hold;
	char text[256] = "";

	if (hold && hold->by)
		text_format(text, sizeof(text), ", after %s under %.100s's hold",
			    units_duration(hold->held_ms.value * NS_PER_MS).text, hold->by);
	journal_note(journal, EVENT_INFO, "resumed", result->pid, "%s %s in %s%s%s",
		     hold ? "resumed" : "detached from", job_title(process, 1).text,
		     units_duration(result->took_ns).text, text,
		     result->killed ? "; its holder had to be killed" : "");
}

/* Returns whether there was anything to say. */
static bool report(struct resumption *resumption, const struct holders_released *result)
{
	const struct process *process = snapshot_process(resumption->snapshot, result->pid);
	struct journal *journal = &resumption->control->journal;
	/* Ranks follow each other out, so a holder may be gone before it is told. */
	bool was_held = result->held || process->hold;
	struct error error;

	if (result->cause) {
		error_set(&error, STATUS_FAILED, "%s", result->message);
		journal_fail(journal, "resume", result->pid, &error);
	} else if (was_held) {
		report_resumed(journal, process, result);
	}
	if (result->repaired)
		journal_note(journal, EVENT_INFO, "repaired", result->pid,
			     "repaired %s, which was stuck in the driver",
			     job_title(process, 1).text);
	return result->cause || was_held || result->repaired;
}

static void finish(void *context, const struct holders_released *results, size_t count)
{
	struct resumption *resumption = context;
	struct journal *journal = &resumption->control->journal;
	const struct process *job = resumption->job;
	bool has_reported = false;

	for_each(result, results, count)
		has_reported |= report(resumption, result);
	if (!has_reported && job)
		journal_note(journal, EVENT_INFO, "not-held", job->id.pid, "%s is not held",
			     job_title(job, 1).text);
	else if (!has_reported)
		journal_note(journal, EVENT_INFO, "not-held", 0, "nothing is held");
	forget(resumption);
}

static bool is_under_way(const struct control *control, const struct process *job)
{
	for (const struct resumption *each = control->resumptions; each; each = each->next)
		if (job && each->job && each->snapshot == control->snapshot &&
		    job_includes(each->job, job))
			return true;
	return false;
}

void resumption_begin(struct control *control, const struct process *job)
{
	if (is_under_way(control, job))
		return;
	const struct snapshot *snapshot = snapshot_retain(control->snapshot);
	struct resumption *resumption = memory_alloc(1, sizeof(*resumption));
	struct process_id *processes = NULL;
	size_t count = 0;

	*resumption = (struct resumption){ control, control->resumptions, snapshot, job };
	control->resumptions = resumption;
	for_each(process, snapshot->processes, snapshot->process_count)
		if (process->id.start_time && (!job || job_includes(job, process)))
			*ARRAY_PUSH(processes, count) = process->id;
	placement_give_up(control, job);
	if (control->tell_resume)
		control->tell_resume(control->resume_context, job ? job->id.pid : 0);
	control->holders->ops->release(control->holders, processes, count, finish, resumption);
	free(processes);
}

void resumption_forget_all(struct control *control)
{
	for (struct resumption *each = control->resumptions, *next; each; each = next) {
		next = each->next;
		forget(each);
	}
}
