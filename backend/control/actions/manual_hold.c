#include "control/actions/manual_hold.h"

#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"
#include "snapshot/events.h"

/* Attaching and leaving preempt every GPU, so a console stays for the next press of the key. */
#define CONSOLE_LINGER_NS (60 * NS_PER_S)
#define WARNING_NS (10 * NS_PER_S)

struct manual_hold {
	struct control *control;
	struct manual_hold *next;
	struct hold_plan plan;
	uint64_t claim;
	enum manual_hold_stage stage;
	bool was_placed, is_given_up;
	const char *why; /* it was dropped; NULL if the operator asked */
	int64_t placed_ns, deadline_ns;
	uint32_t queues;
	struct loop_timer warning;
};

static bool is_console(const struct control *control)
{
	return control->context->mode == MONITOR_CONSOLE;
}

size_t manual_hold_count(const struct control *control, enum manual_hold_stage stage)
{
	size_t count = 0;

	for (const struct manual_hold *each = control->manual_holds; each; each = each->next)
		count += each->stage == stage;
	return count;
}

static void update_timeline(struct control *control)
{
	enum offline_state state = control->manual_holds ? OFFLINE_UNKNOWN : OFFLINE_RUNNING;

	if (manual_hold_count(control, MANUAL_HOLD_ACTIVE))
		state = OFFLINE_HELD;
	hold_tracker_set_manual(&control->tracker, state, loop_now_ns(control->loop));
}

static void enter(struct manual_hold *hold, enum manual_hold_stage stage)
{
	hold->stage = stage;
	loop_arm(hold->control->loop, &hold->warning, TIME_NEVER);
	update_timeline(hold->control);
}

static void forget(struct manual_hold *hold)
{
	struct control *control = hold->control;
	struct manual_hold **link = &control->manual_holds;

	while (*link != hold)
		link = &(*link)->next;
	*link = hold->next;
	loop_arm(control->loop, &hold->warning, TIME_NEVER);
	free(hold);
	update_timeline(control);
}

static struct quantity time_held(const struct manual_hold *hold)
{
	return units_duration(loop_now_ns(hold->control->loop) - hold->placed_ns);
}

static struct job_title limit_of(const struct manual_hold *hold)
{
	struct job_title limit = { "with no limit" };

	if (hold->plan.limit_ns != HOLD_NO_LIMIT)
		text_format(limit.text, sizeof(limit.text), "for up to %s",
			    units_duration(hold->plan.limit_ns).text);
	return limit;
}

static void warn(void *context)
{
	struct manual_hold *hold = context;
	struct control *control = hold->control;
	int64_t left_ns = MAX(hold->deadline_ns - loop_now_ns(control->loop), 0);

	events_add(control->context->events, EVENT_WARNING, "expiring", hold->plan.pid,
		   "the hold on %s ends in %s; press e to extend it", hold->plan.title.text,
		   units_duration(left_ns).text);
	events_wake(control->context->events);
}

static void take_standing(struct manual_hold *hold, const struct holders_event *event)
{
	struct control *control = hold->control;
	const struct hold_plan *plan = &hold->plan;

	if (event->type == HOLDERS_PLACED) {
		hold->was_placed = true;
		hold->placed_ns = loop_now_ns(control->loop);
		hold->queues = event->queues;
		if (hold->stage == MANUAL_HOLD_PLACING)
			enter(hold, MANUAL_HOLD_ACTIVE);
		audit_event(&control->audit, EVENT_INFO, "suspended", plan->pid,
			    "suspended %s: %u queue%s in %s, %s%s", plan->title.text, event->queues,
			    text_plural(event->queues), units_duration(event->took_ns).text,
			    limit_of(hold).text,
			    plan->stalls_peers ? "; its RDMA peers will wait" : "");
	} else if (event->deadline_ns != hold->deadline_ns) {
		audit_event(&control->audit, EVENT_INFO, "extended", plan->pid,
			    "extended the hold on %s %s", plan->title.text, limit_of(hold).text);
	}
	hold->deadline_ns = event->deadline_ns;
	if (is_console(control) && hold->stage == MANUAL_HOLD_ACTIVE &&
	    event->deadline_ns != HOLD_NO_LIMIT)
		loop_arm(control->loop, &hold->warning,
			 event->deadline_ns - MIN(WARNING_NS, plan->limit_ns / 3));
}

static bool is_still_held(const struct manual_hold *hold)
{
	struct holders *holders = hold->control->holders;
	struct hold_status status;

	if (!holders->ops->inspect(holders, &hold->plan.processes[0], &status))
		return false;
	for_each(claim, status.claims, status.claim_count)
		if (claim->suspending && claim->id != hold->claim)
			return true;
	return false;
}

static void report_end(struct manual_hold *hold, const struct holders_event *event)
{
	struct audit *audit = &hold->control->audit;
	const char *title = hold->plan.title.text;
	pid_t pid = hold->plan.pid;

	if (event->cause != HOLD_DROPPED) {
		audit->status = STATUS_FAILED;
		audit_event(audit, EVENT_WARNING,
			    event->cause == HOLD_DEADLINE ? "expired" : "ended", pid,
			    "the hold on %s ended after %s: %s", title, time_held(hold).text,
			    event->message);
	} else if (is_still_held(hold)) {
		audit_event(audit, EVENT_WARNING, "dropped", pid,
			    "ended this hold on %s after %s, but another one stands", title,
			    time_held(hold).text);
	} else if (hold->why) {
		audit_event(audit, EVENT_WARNING, "resumed", pid, "resumed %s after %s: %s", title,
			    time_held(hold).text, hold->why);
	} else {
		audit_event(audit, EVENT_INFO, "resumed", pid,
			    "resumed %s: %u queue%s in %s, after %s", title, hold->queues,
			    text_plural(hold->queues), units_duration(event->took_ns).text,
			    time_held(hold).text);
	}
}

static void report_failure(struct manual_hold *hold, const struct holders_event *event)
{
	struct error error;

	error_set(&error, event->type == HOLDERS_REFUSED ? STATUS_REFUSED : STATUS_FAILED, "%s",
		  event->cause != HOLD_DROPPED ? event->message
		  : hold->why		       ? hold->why
					       : "it was resumed first");
	audit_failure(&hold->control->audit, "suspend", hold->plan.pid, &error);
}

static void notify(void *context, const struct holders_event *event)
{
	struct manual_hold *hold = context;

	if (event->type == HOLDERS_PLACED || event->type == HOLDERS_CHANGED) {
		take_standing(hold, event);
		return;
	}
	if (event->type != HOLDERS_ENDED)
		report_failure(hold, event);
	else if (!hold->is_given_up)
		report_end(hold, event);
	forget(hold);
}

static bool covers(const struct manual_hold *hold, struct process_id id)
{
	for_each(process, hold->plan.processes, hold->plan.count)
		if (process_id_equal(*process, id))
			return hold->stage != MANUAL_HOLD_ENDING;
	return false;
}

static bool is_covered(const struct control *control, const struct hold_plan *plan)
{
	for_each(process, plan->processes, plan->count) {
		const struct manual_hold *each = control->manual_holds;

		while (each && !covers(each, *process))
			each = each->next;
		if (!each)
			return false;
	}
	return true;
}

void manual_hold_begin(struct control *control, const struct hold_plan *plan)
{
	if (is_covered(control, plan))
		return;
	struct manual_hold *hold = memory_alloc(1, sizeof(*hold));
	struct holders_request request = {
		.processes = plan->processes,
		.count = plan->count,
		.terms = {
			.kind = is_console(control) ? HOLD_KIND_CONSOLE : HOLD_KIND_SCRIPT,
			.limit_ns = plan->limit_ns,
			.linger_ns = is_console(control) ? CONSOLE_LINGER_NS : 0,
			.grace = (uint8_t)control->context->settings->grace,
		},
		.notify = notify,
		.context = hold,
	};

	memcpy(request.terms.who, control->audit.who, sizeof(request.terms.who));
	hold->control = control;
	hold->plan = *plan;
	hold->warning = (struct loop_timer){ .handle = warn, .context = hold };
	hold->next = control->manual_holds;
	control->manual_holds = hold;
	enter(hold, MANUAL_HOLD_PLACING);
	hold->claim = control->holders->ops->place(control->holders, &request);
}

static bool is_on(const struct manual_hold *hold, const struct process *job)
{
	const struct snapshot *snapshot = hold->control->snapshot;

	if (!job)
		return hold->stage != MANUAL_HOLD_ENDING;
	for_each(rank, snapshot->processes, snapshot->process_count)
		if (job_includes(job, rank) && covers(hold, rank->id))
			return true;
	return false;
}

size_t manual_hold_drop(struct control *control, const struct process *job, const char *why)
{
	size_t count = 0;

	for (struct manual_hold *each = control->manual_holds; each; each = each->next) {
		if (!is_on(each, job))
			continue;
		each->why = why;
		enter(each, MANUAL_HOLD_ENDING);
		control->holders->ops->drop(control->holders, each->claim);
		count++;
	}
	return count;
}

size_t manual_hold_renew(struct control *control, const struct process *job)
{
	size_t count = 0;

	for (struct manual_hold *each = control->manual_holds; each; each = each->next) {
		if (each->stage != MANUAL_HOLD_ACTIVE || !is_on(each, job))
			continue;
		control->holders->ops->renew(control->holders, each->claim);
		count++;
	}
	return count;
}

/* One that is still being placed may have no holder to tell yet, so it is called off as well. */
void manual_hold_give_up(struct control *control, const struct process *job)
{
	for (struct manual_hold *each = control->manual_holds; each; each = each->next) {
		if (!is_on(each, job))
			continue;
		if (each->stage == MANUAL_HOLD_PLACING)
			control->holders->ops->drop(control->holders, each->claim);
		each->is_given_up = true;
		enter(each, MANUAL_HOLD_ENDING);
	}
}

void manual_hold_leave_all(struct control *control)
{
	for (struct manual_hold *each = control->manual_holds, *next; each; each = next) {
		next = each->next;
		if (each->stage != MANUAL_HOLD_ACTIVE)
			continue;
		control->holders->ops->leave(control->holders, each->claim);
		if (is_console(control))
			audit_event(&control->audit, EVENT_INFO, "left", each->plan.pid,
				    "left %s held until its deadline", each->plan.title.text);
		forget(each);
	}
}

void manual_hold_forget_all(struct control *control)
{
	for (struct manual_hold *each = control->manual_holds, *next; each; each = next) {
		next = each->next;
		if (each->was_placed)
			audit_event(&control->audit, EVENT_INFO, "resumed", each->plan.pid,
				    "ended the hold on %s after %s: gputop-qos quit",
				    each->plan.title.text, time_held(each).text);
		forget(each);
	}
}
