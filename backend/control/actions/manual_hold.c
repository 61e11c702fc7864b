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

struct placement {
	struct control *control;
	struct placement *next;
	struct plan plan;
	uint64_t claim;
	enum placement_stage stage;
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

size_t placement_count(const struct control *control, enum placement_stage stage)
{
	size_t count = 0;

	for (const struct placement *each = control->placements; each; each = each->next)
		count += each->stage == stage;
	return count;
}

static void update_timeline(struct control *control)
{
	enum span_state state = control->placements ? SPAN_UNKNOWN : SPAN_RUNNING;

	if (placement_count(control, PLACEMENT_STANDING))
		state = SPAN_HELD;
	timeline_set_own(&control->timeline, state, loop_now_ns(control->loop));
}

static void enter(struct placement *placement, enum placement_stage stage)
{
	placement->stage = stage;
	loop_arm(placement->control->loop, &placement->warning, TIME_NEVER);
	update_timeline(placement->control);
}

static void forget(struct placement *placement)
{
	struct control *control = placement->control;
	struct placement **link = &control->placements;

	while (*link != placement)
		link = &(*link)->next;
	*link = placement->next;
	loop_arm(control->loop, &placement->warning, TIME_NEVER);
	free(placement);
	update_timeline(control);
}

static struct quantity time_held(const struct placement *placement)
{
	return units_duration(loop_now_ns(placement->control->loop) - placement->placed_ns);
}

static struct job_title limit_of(const struct placement *placement)
{
	struct job_title limit = { "with no limit" };

	if (placement->plan.limit_ns != HOLD_NO_LIMIT)
		text_format(limit.text, sizeof(limit.text), "for up to %s",
			    units_duration(placement->plan.limit_ns).text);
	return limit;
}

static void warn(void *context)
{
	struct placement *placement = context;
	struct control *control = placement->control;
	int64_t left_ns = MAX(placement->deadline_ns - loop_now_ns(control->loop), 0);

	events_add(control->context->events, EVENT_WARNING, "expiring", placement->plan.pid,
		   "the hold on %s ends in %s; press e to extend it", placement->plan.title.text,
		   units_duration(left_ns).text);
	events_wake(control->context->events);
}

static void take_standing(struct placement *placement, const struct holders_event *event)
{
	struct control *control = placement->control;
	const struct plan *plan = &placement->plan;

	if (event->type == HOLDERS_PLACED) {
		placement->was_placed = true;
		placement->placed_ns = loop_now_ns(control->loop);
		placement->queues = event->queues;
		if (placement->stage == PLACEMENT_PLACING)
			enter(placement, PLACEMENT_STANDING);
		journal_note(&control->journal, EVENT_INFO, "suspended", plan->pid,
			     "suspended %s: %u queue%s in %s, %s%s", plan->title.text,
			     event->queues, text_plural(event->queues),
			     units_duration(event->took_ns).text, limit_of(placement).text,
			     plan->stalls_peers ? "; its RDMA peers will wait" : "");
	} else if (event->deadline_ns != placement->deadline_ns) {
		journal_note(&control->journal, EVENT_INFO, "extended", plan->pid,
			     "extended the hold on %s %s", plan->title.text,
			     limit_of(placement).text);
	}
	placement->deadline_ns = event->deadline_ns;
	if (is_console(control) && placement->stage == PLACEMENT_STANDING &&
	    event->deadline_ns != HOLD_NO_LIMIT)
		loop_arm(control->loop, &placement->warning,
			 event->deadline_ns - MIN(WARNING_NS, plan->limit_ns / 3));
}

static bool is_still_held(const struct placement *placement)
{
	struct holders *holders = placement->control->holders;
	struct hold_status status;

	if (!holders->ops->inspect(holders, &placement->plan.processes[0], &status))
		return false;
	for_each(claim, status.claims, status.claim_count)
		if (claim->suspending && claim->id != placement->claim)
			return true;
	return false;
}

static void report_end(struct placement *placement, const struct holders_event *event)
{
	struct journal *journal = &placement->control->journal;
	const char *title = placement->plan.title.text;
	pid_t pid = placement->plan.pid;

	if (event->cause != HOLD_DROPPED) {
		journal->status = STATUS_FAILED;
		journal_note(journal, EVENT_WARNING,
			     event->cause == HOLD_DEADLINE ? "expired" : "ended", pid,
			     "the hold on %s ended after %s: %s", title, time_held(placement).text,
			     event->message);
	} else if (is_still_held(placement)) {
		journal_note(journal, EVENT_WARNING, "dropped", pid,
			     "ended this hold on %s after %s, but another one stands", title,
			     time_held(placement).text);
	} else if (placement->why) {
		journal_note(journal, EVENT_WARNING, "resumed", pid, "resumed %s after %s: %s",
			     title, time_held(placement).text, placement->why);
	} else {
		journal_note(journal, EVENT_INFO, "resumed", pid,
			     "resumed %s: %u queue%s in %s, after %s", title, placement->queues,
			     text_plural(placement->queues), units_duration(event->took_ns).text,
			     time_held(placement).text);
	}
}

static void report_failure(struct placement *placement, const struct holders_event *event)
{
	struct error error;

	error_set(&error, event->type == HOLDERS_REFUSED ? STATUS_REFUSED : STATUS_FAILED, "%s",
		  event->cause != HOLD_DROPPED ? event->message
		  : placement->why	       ? placement->why
					       : "it was resumed first");
	journal_fail(&placement->control->journal, "suspend", placement->plan.pid, &error);
}

static void notify(void *context, const struct holders_event *event)
{
	struct placement *placement = context;

	if (event->type == HOLDERS_PLACED || event->type == HOLDERS_CHANGED) {
		take_standing(placement, event);
		return;
	}
	if (event->type != HOLDERS_ENDED)
		report_failure(placement, event);
	else if (!placement->is_given_up)
		report_end(placement, event);
	forget(placement);
}

static bool covers(const struct placement *placement, struct process_id id)
{
	for_each(process, placement->plan.processes, placement->plan.count)
		if (process_id_equal(*process, id))
			return placement->stage != PLACEMENT_ENDING;
	return false;
}

static bool is_covered(const struct control *control, const struct plan *plan)
{
	for_each(process, plan->processes, plan->count) {
		const struct placement *each = control->placements;

		while (each && !covers(each, *process))
			each = each->next;
		if (!each)
			return false;
	}
	return true;
}

void placement_begin(struct control *control, const struct plan *plan)
{
	if (is_covered(control, plan))
		return;
	struct placement *placement = memory_alloc(1, sizeof(*placement));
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
		.context = placement,
	};

	memcpy(request.terms.who, control->journal.who, sizeof(request.terms.who));
	placement->control = control;
	placement->plan = *plan;
	placement->warning = (struct loop_timer){ .handle = warn, .context = placement };
	placement->next = control->placements;
	control->placements = placement;
	enter(placement, PLACEMENT_PLACING);
	placement->claim = control->holders->ops->place(control->holders, &request);
}

static bool is_on(const struct placement *placement, const struct process *job)
{
	const struct snapshot *snapshot = placement->control->snapshot;

	if (!job)
		return placement->stage != PLACEMENT_ENDING;
	for_each(rank, snapshot->processes, snapshot->process_count)
		if (job_includes(job, rank) && covers(placement, rank->id))
			return true;
	return false;
}

size_t placement_drop(struct control *control, const struct process *job, const char *why)
{
	size_t count = 0;

	for (struct placement *each = control->placements; each; each = each->next) {
		if (!is_on(each, job))
			continue;
		each->why = why;
		enter(each, PLACEMENT_ENDING);
		control->holders->ops->drop(control->holders, each->claim);
		count++;
	}
	return count;
}

size_t placement_renew(struct control *control, const struct process *job)
{
	size_t count = 0;

	for (struct placement *each = control->placements; each; each = each->next) {
		if (each->stage != PLACEMENT_STANDING || !is_on(each, job))
			continue;
		control->holders->ops->renew(control->holders, each->claim);
		count++;
	}
	return count;
}

/* One that is still being placed may have no holder to tell yet, so it is called off as well. */
void placement_give_up(struct control *control, const struct process *job)
{
	for (struct placement *each = control->placements; each; each = each->next) {
		if (!is_on(each, job))
			continue;
		if (each->stage == PLACEMENT_PLACING)
			control->holders->ops->drop(control->holders, each->claim);
		each->is_given_up = true;
		enter(each, PLACEMENT_ENDING);
	}
}

void placement_leave_all(struct control *control)
{
	for (struct placement *each = control->placements, *next; each; each = next) {
		next = each->next;
		if (each->stage != PLACEMENT_STANDING)
			continue;
		control->holders->ops->leave(control->holders, each->claim);
		if (is_console(control))
			journal_note(&control->journal, EVENT_INFO, "left", each->plan.pid,
				     "left %s held until its deadline", each->plan.title.text);
		forget(each);
	}
}

void placement_forget_all(struct control *control)
{
	for (struct placement *each = control->placements, *next; each; each = next) {
		next = each->next;
		if (each->was_placed)
			journal_note(&control->journal, EVENT_INFO, "resumed", each->plan.pid,
				     "ended the hold on %s after %s: gputop-qos quit",
				     each->plan.title.text, time_held(each).text);
		forget(each);
	}
}
