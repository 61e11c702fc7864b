#include "control/actions/manual_hold.h"

#include <stdlib.h>
#include <string.h>

#include "control/actions/control_private.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"
#include "snapshot/events.h"

/* Attaching and leaving preempt every GPU, so a console stays for the next press of the key. */
#define CONSOLE_LINGER_NS (60 * NS_PER_S)
/* A console warns this long before a hold expires, or at two thirds of a short one. */
#define WARNING_NS (10 * NS_PER_S)

struct manual_hold {
	struct control *control;
	LIST_ENTRY(manual_hold) link;
	enum manual_hold_stage stage;

	/* These two are set only in MANUAL_HOLD_PLANNING, and the rest only after it. */
	struct action action;
	struct planner_task *plan_request;

	struct hold_plan plan;
	uint64_t claim;
	bool was_placed;
	bool is_given_up; /* resume.c is ending it, and reports that */
	const char *why;  /* the reason for dropping it; NULL if the operator asked */
	int64_t placed_ns, deadline_ns;
	uint32_t queues;
	struct loop_timer warning;
};

/*
 * A hold that has ended as we asked, and is still to be reported. The event may say "resumed" only
 * if no other claim holds the job, and finding that out reads files, so it is a task of the
 * inspector.
 */
struct dropped_hold {
	struct planner_task task;
	struct control *control;
	struct hold_plan plan;
	uint64_t claim;
	const char *why;
	uint32_t queues;
	struct quantity held, took; /* how long the hold lasted, and how long ending it took */
	bool is_still_held;
};

/* The body may free @hold. */
#define for_each_hold(hold, control)                                                               \
	for (struct manual_hold * (hold) = LIST_FIRST(&(control)->manual_holds), *next_hold;       \
	     (hold) && (next_hold = LIST_NEXT(hold, link), true); (hold) = next_hold)

static bool is_console(const struct control *control)
{
	return control->context->flags.is_interactive;
}

size_t manual_hold_count(const struct control *control, enum manual_hold_stage stage)
{
	size_t count = 0;

	for_each_hold(hold, control)
		count += hold->stage == stage;
	return count;
}

static struct gpu_set find_gpus(const struct manual_hold *hold)
{
	const struct snapshot *snapshot = hold->control->snapshot;
	struct gpu_set gpus = { 0 };

	for_each(id, hold->plan.processes, hold->plan.count) {
		const struct process *rank = snapshot_process(snapshot, id->pid);

		if (rank)
			gpu_set_add_all(&gpus, snapshot_process_gpus(snapshot, rank));
	}
	return gpus;
}

static void update_tracker(struct control *control)
{
	struct offline_states states = { .node = OFFLINE_RUNNING };

	for_each_hold(hold, control) {
		if (hold->stage == MANUAL_HOLD_ACTIVE)
			offline_states_add(&states, OFFLINE_HELD, find_gpus(hold));
		else if (hold->stage == MANUAL_HOLD_PLACING || hold->stage == MANUAL_HOLD_ENDING)
			offline_states_add(&states, OFFLINE_UNKNOWN, find_gpus(hold));
	}
	hold_tracker_set_manual(&control->tracker, &states, loop_now_ns(control->loop));
}

static void set_stage(struct manual_hold *hold, enum manual_hold_stage stage)
{
	hold->stage = stage;
	loop_arm(hold->control->loop, &hold->warning, TIME_NEVER);
	update_tracker(hold->control);
}

static struct manual_hold *add_hold(struct control *control)
{
	struct manual_hold *hold = memory_alloc(1, sizeof(*hold));

	hold->control = control;
	LIST_INSERT_HEAD(&control->manual_holds, hold, link);
	return hold;
}

static void free_hold(struct manual_hold *hold)
{
	struct control *control = hold->control;
	bool was_planning = hold->stage == MANUAL_HOLD_PLANNING;

	if (hold->plan_request)
		hold_plan_cancel(control, hold->plan_request);
	LIST_REMOVE(hold, link);
	loop_arm(control->loop, &hold->warning, TIME_NEVER);
	free(hold);
	if (!was_planning)
		update_tracker(control);
}

static struct quantity time_held(const struct manual_hold *hold)
{
	return units_duration(loop_now_ns(hold->control->loop) - hold->placed_ns);
}

static void warn_of_expiry(void *context)
{
	struct manual_hold *hold = context;
	struct control *control = hold->control;
	int64_t left_ns = MAX(hold->deadline_ns - loop_now_ns(control->loop), 0);

	events_add(control->context->events, EVENT_WARNING, "expiring", hold->plan.pid,
		   "the hold on %s ends in %s; press e to extend it", hold->plan.title.text,
		   units_duration(left_ns).text);
	events_wake(control->context->events);
}

static bool covers_job(const struct manual_hold *hold, const struct process *job);

static bool is_held_or_planned(struct control *control, const struct process *process)
{
	for_each_hold(hold, control)
		if (covers_job(hold, process))
			return true;
	return process->state == PROCESS_HELD;
}

/* Ranks that were not recognised would spin in a collective while the held ones do not answer. */
static void warn_of_processes_left_running(const struct manual_hold *hold)
{
	struct control *control = hold->control;
	const struct process *job = snapshot_process(control->snapshot, hold->plan.pid);
	const struct process *first = NULL;
	size_t count = 0;

	for_each(other, control->snapshot->processes, job ? control->snapshot->process_count : 0) {
		if (job_may_include(job, other) && !is_held_or_planned(control, other)) {
			first = first ?: other;
			count++;
		}
	}
	if (first)
		audit_event(&control->audit, EVENT_WARNING, "left-running", hold->plan.pid, "%s",
			    job_describe_left_running(job, first, count).text);
}

static void handle_placed_or_changed(struct manual_hold *hold, const struct holders_event *event)
{
	struct control *control = hold->control;
	const struct hold_plan *plan = &hold->plan;

	if (event->type == HOLDERS_PLACED) {
		hold->was_placed = true;
		hold->placed_ns = loop_now_ns(control->loop);
		hold->queues = event->queues;
		if (hold->stage == MANUAL_HOLD_PLACING)
			set_stage(hold, MANUAL_HOLD_ACTIVE);
		audit_event(&control->audit, EVENT_INFO, "suspended", plan->pid,
			    "suspended %s: %u queue%s in %s, %s%s", plan->title.text, event->queues,
			    text_plural(event->queues), units_duration(event->took_ns).text,
			    hold_plan_format_limit(plan).text,
			    plan->stalls_peers ? "; its RDMA peers will wait" : "");
		warn_of_processes_left_running(hold);
	} else if (event->deadline_ns != hold->deadline_ns) {
		audit_event(&control->audit, EVENT_INFO, "extended", plan->pid,
			    "extended the hold on %s %s", plan->title.text,
			    hold_plan_format_limit(plan).text);
	}
	hold->deadline_ns = event->deadline_ns;
	if (is_console(control) && hold->stage == MANUAL_HOLD_ACTIVE &&
	    event->deadline_ns != HOLD_NO_LIMIT)
		loop_arm(control->loop, &hold->warning,
			 event->deadline_ns - MIN(WARNING_NS, plan->limit_ns / 3));
}

/* Runs on the inspector thread. Control waits for that before it closes, so the holders exist. */
static void look_for_other_claims(struct planner_task *task, const struct planner_input *input)
{
	struct dropped_hold *dropped = CONTAINER_OF(task, struct dropped_hold, task);
	struct holders *holders = control_holders(dropped->control);
	struct hold_status status;

	(void)input;
	if (holders->ops->inspect(holders, &dropped->plan.processes[0], &status))
		for_each(claim, status.claims, status.claim_count)
			dropped->is_still_held |= claim->suspending && claim->id != dropped->claim;
}

static void report_dropped(struct planner_task *task, const struct planner_input *input)
{
	const struct dropped_hold *dropped = CONTAINER_OF(task, struct dropped_hold, task);
	const struct audit *audit = &dropped->control->audit;
	const char *title = dropped->plan.title.text;
	pid_t pid = dropped->plan.pid;

	(void)input;
	if (dropped->is_still_held)
		audit_event(audit, EVENT_WARNING, "dropped", pid,
			    "ended this hold on %s after %s, but another one stands", title,
			    dropped->held.text);
	else if (dropped->why)
		audit_event(audit, EVENT_WARNING, "resumed", pid, "resumed %s after %s: %s", title,
			    dropped->held.text, dropped->why);
	else
		audit_event(audit, EVENT_INFO, "resumed", pid,
			    "resumed %s: %u queue%s in %s, after %s", title, dropped->queues,
			    text_plural(dropped->queues), dropped->took.text, dropped->held.text);
}

static void report_end(struct manual_hold *hold, const struct holders_event *event)
{
	struct control *control = hold->control;

	if (event->cause != HOLD_DROPPED) {
		control_notify_failure(control, STATUS_FAILED);
		audit_event(&control->audit, EVENT_WARNING,
			    event->cause == HOLD_DEADLINE ? "expired" : "ended", hold->plan.pid,
			    "the hold on %s ended after %s: %s", hold->plan.title.text,
			    time_held(hold).text, event->message);
		return;
	}
	struct dropped_hold *dropped = memory_alloc(1, sizeof(*dropped));

	*dropped = (struct dropped_hold){
		.task = { .run = look_for_other_claims, .finish = report_dropped },
		.control = control,
		.plan = hold->plan,
		.claim = hold->claim,
		.why = hold->why,
		.queues = hold->queues,
		.held = time_held(hold),
		.took = units_duration(event->took_ns),
	};
	planner_add(control->inspector, &dropped->task);
}

static void report_failure(struct manual_hold *hold, const struct holders_event *event)
{
	struct error error;

	error_set(&error, event->type == HOLDERS_REFUSED ? STATUS_REFUSED : STATUS_FAILED, "%s",
		  event->cause != HOLD_DROPPED ? event->message
		  : hold->why		       ? hold->why
					       : "it was resumed first");
	control_report_failure(hold->control, "suspend", hold->plan.pid, &error);
}

static void handle_holders_event(void *context, const struct holders_event *event)
{
	struct manual_hold *hold = context;

	if (event->type == HOLDERS_PLACED || event->type == HOLDERS_CHANGED) {
		handle_placed_or_changed(hold, event);
		return;
	}
	if (event->type != HOLDERS_ENDED)
		report_failure(hold, event);
	else if (!hold->is_given_up)
		report_end(hold, event);
	free_hold(hold);
}

/* Returns whether @hold holds @process, or is going to. */
static bool covers_process(const struct manual_hold *hold, struct process_id process)
{
	for_each(planned, hold->plan.processes, hold->plan.count)
		if (process_id_equal(*planned, process))
			return hold->stage != MANUAL_HOLD_ENDING;
	return false;
}

static bool is_plan_covered(const struct control *control, const struct hold_plan *plan)
{
	for_each(process, plan->processes, plan->count) {
		bool is_covered = false;

		for_each_hold(hold, control)
			is_covered |= covers_process(hold, *process);
		if (!is_covered)
			return false;
	}
	return true;
}

void manual_hold_begin(struct control *control, const struct hold_plan *plan)
{
	if (is_plan_covered(control, plan))
		return;
	struct manual_hold *hold = add_hold(control);
	struct holders_request request = {
		.processes = plan->processes,
		.count = plan->count,
		.terms = {
			.kind = is_console(control) ? HOLD_KIND_CONSOLE : HOLD_KIND_SCRIPT,
			.limit_ns = plan->limit_ns,
			.linger_ns = is_console(control) ? CONSOLE_LINGER_NS : 0,
			.grace = (uint8_t)control->context->settings->grace,
			.release_signals = control->context->settings->release_signals,
		},
		.notify = handle_holders_event,
		.context = hold,
	};

	memcpy(request.terms.who, control->audit.who, sizeof(request.terms.who));
	hold->plan = *plan;
	hold->warning = (struct loop_timer){ .handle = warn_of_expiry, .context = hold };
	set_stage(hold, MANUAL_HOLD_PLACING);
	hold->claim = control->holders->ops->place(control->holders, &request);
}

static void handle_plan(void *context, const struct hold_plan_result *result)
{
	struct manual_hold *hold = context;

	if (result->is_allowed)
		manual_hold_begin(hold->control, &result->plan);
	else
		control_report_failure(hold->control, "suspend", hold->action.target.pid,
				       &result->error);
	hold->plan_request = NULL;
	free_hold(hold);
}

/* The request is listed at once, so that a resume that comes during the planning can call it off.
 */
void manual_hold_request(struct control *control, const struct action *action)
{
	struct manual_hold *hold = add_hold(control);

	hold->stage = MANUAL_HOLD_PLANNING;
	hold->action = *action;
	hold->plan_request = hold_plan_request(control, action, handle_plan, hold);
}

static void call_off_planning(struct manual_hold *hold, const char *why)
{
	struct error error;

	error_set(&error, STATUS_REFUSED, "%s", why ? why : "it was resumed first");
	control_report_failure(hold->control, "suspend", hold->action.target.pid, &error);
	free_hold(hold);
}

/* Returns whether the plan that @hold is waiting for could include @rank. */
static bool may_be_planned(const struct manual_hold *hold, const struct process *rank)
{
	const struct process *target =
		snapshot_process(hold->control->snapshot, hold->action.target.pid);

	return target && (hold->action.only ? target == rank : process_in_same_job(target, rank));
}

/* Returns whether @hold is, or is going to be, on a rank of @job. A NULL @job is every job. */
static bool covers_job(const struct manual_hold *hold, const struct process *job)
{
	const struct snapshot *snapshot = hold->control->snapshot;

	if (!job)
		return hold->stage != MANUAL_HOLD_ENDING;
	for_each(rank, snapshot->processes, snapshot->process_count)
		if (process_in_same_job(job, rank) &&
		    (hold->stage == MANUAL_HOLD_PLANNING ? may_be_planned(hold, rank)
							 : covers_process(hold, rank->id)))
			return true;
	return false;
}

static void drop_claim(struct manual_hold *hold, const char *why)
{
	struct holders *holders = hold->control->holders;

	hold->why = why;
	set_stage(hold, MANUAL_HOLD_ENDING);
	holders->ops->drop(holders, hold->claim);
}

size_t manual_hold_drop(struct control *control, const struct process *job, const char *why)
{
	size_t count = 0;

	for_each_hold(hold, control) {
		if (!covers_job(hold, job))
			continue;
		if (hold->stage == MANUAL_HOLD_PLANNING)
			call_off_planning(hold, why);
		else
			drop_claim(hold, why);
		count++;
	}
	return count;
}

void manual_hold_drop_online(struct control *control, uint64_t roles_version)
{
	const struct snapshot *snapshot = control->snapshot;

	for_each_hold(hold, control) {
		/* A snapshot made under older rules may show a role that has since been changed. */
		if (hold->stage == MANUAL_HOLD_PLANNING || roles_version < hold->plan.roles_version)
			continue;
		for_each(process, snapshot->processes, snapshot->process_count)
			if (process->role == ROLE_ONLINE && covers_job(hold, process))
				drop_claim(hold, "the job is now online");
	}
}

size_t manual_hold_renew(struct control *control, const struct process *job)
{
	size_t count = 0;

	for_each_hold(hold, control) {
		if (hold->stage != MANUAL_HOLD_ACTIVE || !covers_job(hold, job))
			continue;
		control->holders->ops->renew(control->holders, hold->claim);
		count++;
	}
	return count;
}

void manual_hold_give_up(struct control *control, const struct process *job)
{
	for_each_hold(hold, control) {
		if (!covers_job(hold, job))
			continue;
		if (hold->stage == MANUAL_HOLD_PLANNING) {
			call_off_planning(hold, NULL);
			continue;
		}
		/* A hold that is still being placed may have no holder yet that could be made to
		 * leave. */
		if (hold->stage == MANUAL_HOLD_PLACING)
			control->holders->ops->drop(control->holders, hold->claim);
		hold->is_given_up = true;
		set_stage(hold, MANUAL_HOLD_ENDING);
	}
}

void manual_hold_leave_all(struct control *control)
{
	for_each_hold(hold, control) {
		if (hold->stage != MANUAL_HOLD_ACTIVE)
			continue;
		control->holders->ops->leave(control->holders, hold->claim);
		if (is_console(control))
			audit_event(&control->audit, EVENT_INFO, "left", hold->plan.pid,
				    "left %s held until its deadline", hold->plan.title.text);
		free_hold(hold);
	}
}

void manual_hold_forget_all(struct control *control)
{
	for_each_hold(hold, control) {
		if (hold->was_placed)
			audit_event(&control->audit, EVENT_INFO, "resumed", hold->plan.pid,
				    "ended the hold on %s after %s: gputop-qos quit",
				    hold->plan.title.text, time_held(hold).text);
		free_hold(hold);
	}
}
