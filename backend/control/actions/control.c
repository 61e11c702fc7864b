#include "control/actions/control.h"

#include <stdlib.h>

#include "control/actions/control_private.h"
#include "control/actions/manual_hold.h"
#include "control/actions/preflight_facts.h"
#include "control/actions/resume.h"
#include "qos/memory.h"

/* A snapshot on its way to the control thread. */
struct posted_snapshot {
	struct control *control;
	const struct snapshot *snapshot;
	uint64_t roles_version; /* of the rules that gave its processes their roles */
};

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
	struct caller_facts facts = control->caller;

	facts.is_readonly = control->context->settings->readonly;
	return preflight_check_caller(&facts, error);
}

void control_set_governed_states(struct control *control, const struct offline_states *states)
{
	hold_tracker_set_governed(&control->tracker, states, loop_now_ns(control->loop));
}

bool control_is_planning(const struct control *control)
{
	return !planner_is_idle(control->planner) || !planner_is_idle(control->inspector);
}

void control_flush(struct control *control)
{
	loop_flush(control->loop);
	planner_drain(control->inspector);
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
	};
	control->planner = planner_open("planner", control, error);
	control->inspector = control->planner ? planner_open("inspector", control, error) : NULL;
	if (!control->inspector) {
		if (control->planner)
			planner_close(control->planner);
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
	control_flush(control);
	manual_hold_forget_all(control);
	resume_forget_all(control);
	planner_close(control->planner);
	planner_close(control->inspector);
	snapshot_release(control->snapshot);
	hold_tracker_finish(&control->tracker);
	roles_close(control->roles);
	free(control);
}
