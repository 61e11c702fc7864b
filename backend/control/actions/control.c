#include "control/actions/control.h"

#include <stdlib.h>

#include "control/actions/annotate.h"
#include "control/actions/control_private.h"
#include "control/actions/manual_hold.h"
#include "control/actions/preflight_facts.h"
#include "control/actions/resume.h"
#include "control/actions/role_change.h"
#include "qos/memory.h"

/* An action on its way to the control thread. */
struct posted_action {
	struct control *control;
	struct action action;
};

/* A snapshot on its way to the control thread. */
struct posted_snapshot {
	struct control *control;
	const struct snapshot *snapshot;
	uint64_t roles_version; /* of the rules that gave its processes their roles */
};

/* Finds a claim of another program's that keeps a rank of @job suspended. */
static bool find_foreign_claim(struct control *control, const struct process *job,
			       struct hold_claim *claim)
{
	for_each(rank, control->snapshot->processes, control->snapshot->process_count) {
		struct hold_status status;

		if (process_in_same_job(job, rank) &&
		    control->holders->ops->inspect(control->holders, &rank->id, &status) &&
		    annotate_foreign_claim(&status)) {
			*claim = *annotate_foreign_claim(&status);
			return true;
		}
	}
	return false;
}

/* Ends our own hold on the job if there is one. Another program's hold takes a confirmation. */
static bool resume_job(struct control *control, const struct action *action, struct error *error)
{
	const struct process *job = control_find_process(control, action->target, error);
	struct hold_claim claim;

	if (!job)
		return false;
	bool is_foreign = find_foreign_claim(control, job, &claim);
	/* Without its launcher, a process is a job of its own. */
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

static bool extend_hold(struct control *control, const struct action *action, struct error *error)
{
	const struct process *job = control_find_process(control, action->target, error);

	if (!job)
		return false;
	return manual_hold_renew(control, job) ||
	       error_set(error, STATUS_REFUSED,
			 "this console does not hold it; only its own holds can be extended");
}

/* Returns false if the action is refused at once. Any later outcome is reported when it comes. */
static bool start_action(struct control *control, const struct action *action, struct error *error)
{
	/* These two need no permission: one only logs, and who may not act has no hold to leave. */
	if (action->kind != ACTION_LOG_REFUSAL && action->kind != ACTION_LEAVE_HOLDS &&
	    !control_check_caller(control, error))
		return false;
	switch (action->kind) {
	case ACTION_SUSPEND:
		manual_hold_request(control, action);
		return true;
	case ACTION_RESUME:
		return resume_job(control, action, error);
	case ACTION_RESUME_ALL:
		resume_begin(control, NULL);
		return true;
	case ACTION_EXTEND:
		return extend_hold(control, action, error);
	case ACTION_SET_ROLE:
		role_change_request(control, action);
		return true;
	case ACTION_LEAVE_HOLDS:
		manual_hold_leave_all(control);
		return true;
	case ACTION_LOG_REFUSAL:
		hold_plan_log_refusal(control, action);
		return true;
	default: /* monitor_act() sends the other kinds elsewhere. */
		return true;
	}
}

static void handle_action(void *context)
{
	static const char *const verbs[] = {
		[ACTION_SUSPEND] = "suspend",	       [ACTION_RESUME] = "resume",
		[ACTION_RESUME_ALL] = "resume",	       [ACTION_EXTEND] = "extend the hold on",
		[ACTION_SET_ROLE] = "set the role of",
	};
	struct posted_action *posted = context;
	const struct action *action = &posted->action;
	struct error error;

	if (!start_action(posted->control, action, &error))
		control_report_failure(posted->control, verbs[action->kind], action->target.pid,
				       &error);
	free(posted);
}

void control_act(struct control *control, const struct action *action)
{
	struct posted_action *posted = memory_alloc(1, sizeof(*posted));

	*posted = (struct posted_action){ control, *action };
	loop_post(control->loop, handle_action, posted);
}

static void handle_snapshot(void *context)
{
	struct posted_snapshot *posted = context;
	struct control *control = posted->control;

	snapshot_release(control->snapshot);
	control->snapshot = posted->snapshot;
	manual_hold_drop_online(control, posted->roles_version);
	free(posted);
}

void control_observe(struct control *control, const struct snapshot *snapshot)
{
	struct posted_snapshot *posted = memory_alloc(1, sizeof(*posted));

	*posted = (struct posted_snapshot){ control, snapshot_retain(snapshot),
					    control->sampled_roles_version };
	loop_post(control->loop, handle_snapshot, posted);
}

const struct source_context *control_context(const struct control *control)
{
	return control->context;
}

struct loop *control_loop(const struct control *control)
{
	return control->loop;
}

struct holders *control_holders(const struct control *control)
{
	return control->holders;
}

struct audit *control_audit(struct control *control)
{
	return &control->audit;
}

struct roles *control_roles(const struct control *control)
{
	return control->roles;
}

const struct snapshot *control_snapshot(const struct control *control)
{
	return control->snapshot;
}

bool control_check_caller(const struct control *control, struct error *error)
{
	return preflight_check_caller(&control->caller, error);
}

const struct process *control_find_process(const struct control *control, struct process_id target,
					   struct error *error)
{
	return preflight_find_target(control->context, control->snapshot, target, error);
}

void control_set_governed_state(struct control *control, enum offline_state state)
{
	hold_tracker_set_governed(&control->tracker, state, loop_now_ns(control->loop));
}

bool control_is_planning(const struct control *control)
{
	return !planner_is_idle(control->planner);
}

void control_watch_resumes(struct control *control, control_resume_fn *listener, void *context)
{
	control->resume_listener = listener;
	control->resume_context = context;
}

void control_watch_failures(struct control *control, control_failure_fn *listener, void *context)
{
	control->failure_listener = listener;
	control->failure_context = context;
}

void control_notify_failure(struct control *control, enum status status)
{
	if (control->failure_listener)
		control->failure_listener(control->failure_context, status);
}

void control_report_failure(struct control *control, const char *verb, pid_t pid,
			    const struct error *error)
{
	audit_failure(&control->audit, verb, pid, error);
	control_notify_failure(control, error->status);
}

struct control *control_open(const struct source_context *context, struct loop *loop,
			     struct holders *holders, struct hold_history *hold_history,
			     struct error *error)
{
	struct caller_facts caller = preflight_caller_facts(context, holders != NULL);
	/* The node's role files are root's, and name processes by their pids on the host. */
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
		.caller = caller,
		.planner = planner_open(context, loop, roles, &control->snapshot, error),
	};
	if (!control->planner) {
		roles_close(roles);
		free(control);
		return NULL;
	}
	control->snapshot = draft_new();
	hold_tracker_init(&control->tracker, hold_history);
	audit_init(&control->audit, context);
	return control;
}

void control_close(struct control *control)
{
	/* Calls that are still posted to the loop point at @control, so they run first. */
	loop_flush(control->loop);
	manual_hold_forget_all(control);
	resume_forget_all(control);
	planner_close(control->planner);
	snapshot_release(control->snapshot);
	hold_tracker_finish(&control->tracker);
	roles_close(control->roles);
	free(control);
}
