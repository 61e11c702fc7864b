#include "control/actions/control.h"

#include <stdlib.h>

#include "control/actions/annotate.h"
#include "control/actions/manual_hold.h"
#include "control/actions/preflight_facts.h"
#include "control/actions/resume.h"
#include "qos/memory.h"
#include "qos/text.h"

/* On its way to the loop's thread. */
struct posted_action {
	struct control *control;
	const struct snapshot *snapshot;
	struct action action;
};

static bool suspend(struct control *control, const struct action *action, struct error *error)
{
	struct hold_plan plan;

	if (!hold_plan_make(control, action, &plan, error))
		return false;
	manual_hold_begin(control, &plan);
	return true;
}

static bool find_foreign_claim(struct control *control, const struct process *job,
			       struct hold_claim *claim)
{
	for_each(rank, control->snapshot->processes, control->snapshot->process_count) {
		struct hold_status status;

		if (job_includes(job, rank) &&
		    control->holders->ops->inspect(control->holders, &rank->id, &status) &&
		    annotate_foreign_claim(&status)) {
			*claim = *annotate_foreign_claim(&status);
			return true;
		}
	}
	return false;
}

static bool resume(struct control *control, const struct action *action, struct error *error)
{
	const struct process *job = control_find_process(control, action->target, error);
	struct hold_claim claim;

	if (!job)
		return false;
	bool is_foreign = find_foreign_claim(control, job, &claim);
	struct process alone = { .id = job->id };

	if (!(is_foreign && action->confirmed) &&
	    manual_hold_drop(control, action->only ? &alone : job, NULL))
		return true;
	if (is_foreign && !action->confirmed)
		return error_set(error, STATUS_REFUSED, "%s holds it; confirm to end that hold",
				 claim.who);
	resume_begin(control, job);
	return true;
}

static bool resume_all(struct control *control, const struct action *action, struct error *error)
{
	(void)action;
	(void)error;
	resume_begin(control, NULL);
	return true;
}

static bool extend(struct control *control, const struct action *action, struct error *error)
{
	const struct process *job = control_find_process(control, action->target, error);

	if (!job)
		return false;
	return manual_hold_renew(control, job) ||
	       error_set(error, STATUS_REFUSED,
			 "this console does not hold it; only its own holds can be extended");
}

static bool set_role(struct control *control, const struct action *action, struct error *error)
{
	const struct process *job = control_find_process(control, action->target, error);
	size_t ranks = 0;

	if (!job || !roles_refresh(control->roles, error) ||
	    !roles_set(control->roles, job, action->role, error))
		return false;
	for_each(rank, control->snapshot->processes, control->snapshot->process_count) {
		if (action->only || rank == job || !job_includes(job, rank))
			continue;
		if (!roles_set(control->roles, rank, action->role, error))
			return false;
		ranks++;
	}
	audit_event(&control->audit, EVENT_INFO, "role", job->id.pid, "the role of %s is now %s",
		    job_title(job, ranks + 1).text,
		    enum_word(&role_names, roles_decide(control->roles, job).role));
	return true;
}

static bool leave_holds(struct control *control, const struct action *action, struct error *error)
{
	(void)action;
	(void)error;
	manual_hold_leave_all(control);
	return true;
}

static const struct {
	const char *verb;
	bool (*run)(struct control *control, const struct action *action, struct error *error);
} handlers[] = {
	[ACTION_SUSPEND] = { "suspend", suspend },
	[ACTION_RESUME] = { "resume", resume },
	[ACTION_RESUME_ALL] = { "resume", resume_all },
	[ACTION_EXTEND] = { "extend the hold on", extend },
	[ACTION_SET_ROLE] = { "set the role of", set_role },
	[ACTION_LEAVE_HOLDS] = { "leave the holds", leave_holds },
};

static void log_refusal(struct control *control, const struct action *action)
{
	struct error error = { .text = "it was online" };
	char text[sizeof(error.text) + 32];
	struct hold_plan plan;

	if (control_check_caller(control, &error))
		hold_plan_make(control, action, &plan, &error);
	audit_syslog(&control->audit, EVENT_ERROR,
		     text_format(text, sizeof(text), "refused to act on %d: %s", action->target.pid,
				 error.text));
}

/* Leaving needs no permission: whoever may not act has nothing to leave. */
static void act(void *context)
{
	struct posted_action *letter = context;
	struct control *control = letter->control;
	const struct action *action = &letter->action;
	struct error error;

	if (action->kind == ACTION_LOG_REFUSAL)
		log_refusal(control, action);
	else if ((action->kind != ACTION_LEAVE_HOLDS && !control_check_caller(control, &error)) ||
		 !handlers[action->kind].run(control, action, &error))
		audit_failure(&control->audit, handlers[action->kind].verb, action->target.pid,
			      &error);
	free(letter);
}

static void observe(void *context)
{
	struct posted_action *letter = context;
	struct control *control = letter->control;

	snapshot_release(control->snapshot);
	control->snapshot = letter->snapshot;
	/* The snapshot's own word may be older than a change of role. */
	for_each(process, control->snapshot->processes, control->snapshot->process_count)
		if (control->manual_holds && process->role == ROLE_ONLINE &&
		    roles_decide(control->roles, process).role == ROLE_ONLINE)
			manual_hold_drop(control, process, "the job is now online");
	free(letter);
}

static void post(loop_handler *handle, struct posted_action content)
{
	struct posted_action *letter = memory_alloc(1, sizeof(*letter));

	*letter = content;
	loop_post(content.control->loop, handle, letter);
}

void control_observe(struct control *control, const struct snapshot *snapshot)
{
	post(observe,
	     (struct posted_action){ .control = control, .snapshot = snapshot_retain(snapshot) });
}

void control_act(struct control *control, const struct action *action)
{
	post(act, (struct posted_action){ .control = control, .action = *action });
}

void control_watch_resumes(struct control *control, control_resume_fn *tell, void *context)
{
	control->tell_resume = tell;
	control->resume_context = context;
}

struct control *control_open(const struct source_context *context, struct loop *loop,
			     struct holders *holders, struct hold_history *hold_history,
			     struct error *error)
{
	struct caller_facts caller = preflight_caller_facts(context, holders != NULL);
	bool shares_roles = context->is_live && !caller.lacks_root && !caller.in_other_namespace;
	struct roles *roles = roles_open(context, shares_roles, error);

	if (!roles)
		return NULL;
	struct control *control = memory_alloc(1, sizeof(*control));

	*control = (struct control){
		.context = context,
		.loop = loop,
		.holders = holders,
		.roles = roles,
		.snapshot = draft_new(),
	};
	hold_tracker_init(&control->tracker, hold_history);
	audit_init(&control->audit, context);
	return control;
}

void control_close(struct control *control)
{
	/* What is still posted points at us. */
	loop_flush(control->loop);
	manual_hold_forget_all(control);
	resume_forget_all(control);
	snapshot_release(control->snapshot);
	hold_tracker_finish(&control->tracker);
	roles_close(control->roles);
	free(control);
}
