/*
 * Implements control_act(): takes an operator's action to the control thread, and there to the file
 * that carries it out. Actions start in the order in which they were made.
 *
 * Most start at once, and that includes the resume of a hold of our own. But to resume any other
 * job we must know whether it still exists and whether another program holds it. That takes file
 * reads, so the action waits for the inspector thread, and later actions queue behind it.
 *
 * control.h declares control_act(). monitor_act() calls it on the main thread, but any thread may.
 */
#include <stdlib.h>

#include "control/actions/annotate.h"
#include "control/actions/control_private.h"
#include "control/actions/manual_hold.h"
#include "control/actions/preflight_facts.h"
#include "control/actions/resume.h"
#include "control/actions/role_change.h"
#include "qos/memory.h"

struct posted_action {
	struct planner_task task; /* used only if the action waits for the inspector */
	struct control *control;
	struct action action;

	/* The inspector fills in the rest, for a resume or an extension of one job. */
	struct target_facts target;
	bool has_foreign_claim;
	struct hold_claim foreign_claim;
};

static void report_refusal(struct control *control, const struct action *action,
			   const struct error *error)
{
	static const char *const verbs[] = {
		[ACTION_SUSPEND] = "suspend",	       [ACTION_RESUME] = "resume",
		[ACTION_RESUME_ALL] = "resume",	       [ACTION_EXTEND] = "extend the hold on",
		[ACTION_SET_ROLE] = "set the role of",
	};

	control_report_failure(control, verbs[action->kind], action->target.pid, error);
}

static bool needs_inspection(const struct action *action)
{
	return action->kind == ACTION_RESUME || action->kind == ACTION_EXTEND;
}

static const struct process *find_in_snapshot(const struct control *control, struct process_id id)
{
	const struct process *process = snapshot_process(control->snapshot, id.pid);

	return process && process_id_equal(process->id, id) ? process : NULL;
}

/* Resumes or extends our own holds on @job, and returns whether there were any. */
static bool act_on_own_holds(struct control *control, const struct action *action,
			     const struct process *job)
{
	/* Without its launcher, a process is a job of its own. */
	struct process alone = { .id = job->id };

	if (action->kind == ACTION_EXTEND)
		return manual_hold_renew(control, job);
	return manual_hold_drop(control, action->only ? &alone : job, NULL);
}

/* Runs on the inspector thread. Control waits for that before it closes, so the holders exist. */
static void inspect_target(struct planner_task *task, const struct planner_input *input)
{
	struct posted_action *posted = CONTAINER_OF(task, struct posted_action, task);
	struct holders *holders = control_holders(posted->control);
	const struct snapshot *snapshot = input->snapshot;
	const struct process *job = snapshot_process(snapshot, posted->action.target.pid);

	if (!needs_inspection(&posted->action))
		return;
	posted->target = preflight_target_facts(&input->context, snapshot, posted->action.target);
	for_each(rank, snapshot->processes, snapshot->process_count) {
		struct hold_status status;

		if (job && process_in_same_job(job, rank) &&
		    holders->ops->inspect(holders, &rank->id, &status) &&
		    annotate_foreign_claim(&status)) {
			posted->has_foreign_claim = true;
			posted->foreign_claim = *annotate_foreign_claim(&status);
			return;
		}
	}
}

/* Carries out a resume or an extension, now that the inspector has looked at its target. */
static bool start_inspected_action(struct posted_action *posted, struct error *error)
{
	struct control *control = posted->control;
	const struct action *action = &posted->action;
	const struct process *job = find_in_snapshot(control, action->target);

	/* A newer snapshot may have come during the inspection. */
	posted->target.is_gone |= !job && !posted->target.lacks_gpu;
	if (!preflight_check_target(&posted->target, error) || !job)
		return false;
	if (action->kind == ACTION_EXTEND)
		return act_on_own_holds(control, action, job) ||
		       error_set(
			       error, STATUS_REFUSED,
			       "this console does not hold it; only its own holds can be extended");
	if (!(posted->has_foreign_claim && action->confirmed) &&
	    act_on_own_holds(control, action, job))
		return true;
	if (posted->has_foreign_claim && !action->confirmed)
		return error_set(error, STATUS_REFUSED, "%s holds it; confirm to end that hold",
				 posted->foreign_claim.who);
	resume_begin(control, job);
	return true;
}

/* Starts @action if that is possible without reading a file, and returns whether it was. */
static bool start_action(struct control *control, const struct action *action)
{
	const struct process *job = find_in_snapshot(control, action->target);

	switch (action->kind) {
	case ACTION_SUSPEND:
		manual_hold_request(control, action);
		break;
	case ACTION_RESUME:
	case ACTION_EXTEND:
		/* A confirmed resume must also end other programs' holds, if there are any. */
		return job && !action->confirmed && act_on_own_holds(control, action, job);
	case ACTION_RESUME_ALL:
		resume_begin(control, NULL);
		break;
	case ACTION_SET_ROLE:
		role_change_request(control, action);
		break;
	case ACTION_LEAVE_HOLDS:
		manual_hold_leave_all(control);
		break;
	case ACTION_LOG_REFUSAL:
		hold_plan_log_refusal(control, action);
		break;
	default: /* monitor_act() sends the other kinds elsewhere. */
		break;
	}
	return true;
}

static void start_queued_action(struct planner_task *task, const struct planner_input *input)
{
	struct posted_action *posted = CONTAINER_OF(task, struct posted_action, task);
	struct error error;

	(void)input;
	if (!needs_inspection(&posted->action))
		start_action(posted->control, &posted->action);
	else if (!start_inspected_action(posted, &error))
		report_refusal(posted->control, &posted->action, &error);
}

static void handle_action(void *context)
{
	struct posted_action *posted = context;
	struct control *control = posted->control;
	const struct action *action = &posted->action;
	/* Logging changes nothing, and a program that may not act has no hold to leave. */
	bool needs_permission =
		action->kind != ACTION_LOG_REFUSAL && action->kind != ACTION_LEAVE_HOLDS;
	struct error error;

	if (needs_permission && !control_check_caller(control, &error)) {
		report_refusal(control, action, &error);
		free(posted);
	} else if (planner_is_idle(control->inspector) && start_action(control, action)) {
		free(posted);
	} else {
		planner_add(control->inspector, &posted->task);
	}
}

void control_act(struct control *control, const struct action *action)
{
	struct posted_action *posted = memory_alloc(1, sizeof(*posted));

	posted->task =
		(struct planner_task){ .run = inspect_target, .finish = start_queued_action };
	posted->control = control;
	posted->action = *action;
	loop_post(control->loop, handle_action, posted);
}
