/* A monitor's parts without its threads: the caller runs the loop. */
#include "qos/oneshot.h"

#include <limits.h>
#include <stdlib.h>

#include "base/procfs.h"
#include "control/actions/manual_hold.h"
#include "control/actions/resume.h"
#include "monitor/wiring.h"
#include "node/process/pid_list.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"
#include "tools/oneshot/user_command.h"

/* Roles and limits depend on what the sources say. A resume can do without. */
#define SUSPEND_TIMEOUT_NS (12 * NS_PER_S)
#define RESUME_TIMEOUT_NS (500 * NS_PER_MS)

struct oneshot {
	const struct oneshot_request *request;
	struct wiring wiring;
	struct control *control;
	struct process_id *targets;
};

static void report_events(struct oneshot *oneshot)
{
	struct snapshot *draft = draft_new();

	events_move_to(oneshot->wiring.context.events, draft);
	for_each(event, draft->events, draft->event_count)
		oneshot->request->report(oneshot->request->context, event);
	snapshot_release(draft);
}

static void take_turn(struct oneshot *oneshot)
{
	loop_run_once(oneshot->wiring.loop, TIME_NEVER);
	report_events(oneshot);
}

static bool parse_pids(const struct oneshot_request *request, struct process_id *targets,
		       struct error *error)
{
	for (size_t i = 0; i < request->pid_count; i++) {
		int64_t pid;

		if (!text_to_int(request->pids[i], 1, INT_MAX, &pid))
			return error_set(
				error, STATUS_USAGE,
				"'%.60s' is not a pid; give a number from the PID column of "
				"`gputop-qos snapshot`",
				request->pids[i]);
		targets[i].pid = (pid_t)pid;
	}
	return true;
}

static bool open_script(struct oneshot *oneshot, enum monitor_mode mode, struct error *error)
{
	oneshot->targets = memory_alloc(oneshot->request->pid_count + 1, sizeof(*oneshot->targets));
	oneshot->wiring.context.events = events_new(&system_clock, NULL, NULL);
	if (!parse_pids(oneshot->request, oneshot->targets, error) ||
	    !wiring_open(&oneshot->wiring, oneshot->request->settings, mode, &system_clock,
			 oneshot->wiring.context.events, error))
		return false;
	oneshot->control = oneshot->wiring.control;
	return true;
}

static void close_script(struct oneshot *oneshot)
{
	report_events(oneshot);
	if (oneshot->wiring.loop)
		wiring_close(&oneshot->wiring);
	events_free(oneshot->wiring.context.events);
	free(oneshot->targets);
}

/* Binds each pid to its process before looking, so that a later owner of it is never meant. */
static bool look(struct oneshot *oneshot, const char *verb, int64_t timeout_ns)
{
	struct wiring *wiring = &oneshot->wiring;
	struct sample_request round = { .now_ns = loop_now_ns(wiring->loop),
					.timeout_ns = timeout_ns };
	struct procfs_stat stat;
	struct error error;

	if (!control_check_caller(oneshot->control, &error))
		return audit_failure(&oneshot->control->audit, verb, oneshot->targets[0].pid,
				     &error);
	for_each(target, oneshot->targets, oneshot->request->pid_count)
		if (wiring->context.is_live &&
		    procfs_read_stat(wiring->context.root_fd, target->pid, &stat))
			*target = stat.id;
	struct snapshot *draft = draft_new();

	for_each(source, wiring->sources, wiring->source_count)
		(*source)->fill(*source, draft, &round);
	for_each(target, oneshot->targets, oneshot->request->pid_count)
		if (draft->simulated && snapshot_process(draft, target->pid))
			*target = snapshot_process(draft, target->pid)->id;
	snapshot_release(oneshot->control->snapshot);
	oneshot->control->snapshot = draft;
	return true;
}

static void drop_all(struct oneshot *oneshot, const char *why)
{
	manual_hold_drop(oneshot->control, NULL, why);
	while (oneshot->control->manual_holds)
		take_turn(oneshot);
}

static bool begin_holds(struct oneshot *oneshot)
{
	struct control *control = oneshot->control;
	size_t count = oneshot->request->pid_count;
	struct hold_plan *plans = memory_alloc(count, sizeof(*plans));
	struct action action = { .only = oneshot->request->settings->only, .confirmed = true };
	struct error error;

	for (size_t i = 0; i < count; i++) {
		action.target = oneshot->targets[i];
		if (!hold_plan_make(control, &action, &plans[i], &error))
			audit_failure(&control->audit, "suspend", action.target.pid, &error);
	}
	for (size_t i = 0; i < count && !control->audit.status; i++)
		manual_hold_begin(control, &plans[i]);
	free(plans);
	return !control->audit.status;
}

/* The claims are tied to us throughout, so our death half way leaves nothing held. */
static bool hold_all(struct oneshot *oneshot)
{
	struct control *control = oneshot->control;

	if (!look(oneshot, "suspend", SUSPEND_TIMEOUT_NS) || !begin_holds(oneshot))
		return false;
	while (manual_hold_count(control, MANUAL_HOLD_PLACING) && !control->audit.status)
		take_turn(oneshot);
	if (!control->audit.status)
		return true;
	if (manual_hold_count(control, MANUAL_HOLD_ACTIVE))
		control->audit.status = STATUS_FAILED;
	drop_all(oneshot, "not every job could be held");
	return false;
}

static int run_while_held(struct oneshot *oneshot, struct user_command *command,
			  struct error *error)
{
	user_command_start(command, oneshot->wiring.loop, error);
	while (user_command_status(command) < 0)
		take_turn(oneshot);
	drop_all(oneshot, NULL);
	if (!oneshot->control->audit.status)
		return user_command_status(command);
	error_set(
		error, STATUS_FAILED,
		"the hold ended before the command did (status %d); if it ran out, raise --for or "
		"--max-hold",
		user_command_status(command));
	return STATUS_FAILED;
}

static int suspend(struct oneshot *oneshot, char **program, struct error *error)
{
	struct user_command *command = program ? user_command_new(program, error) : NULL;
	int status = STATUS_DONE;

	if (program && !command)
		return (int)error->status;
	if (!hold_all(oneshot))
		status = (int)oneshot->control->audit.status;
	else if (command)
		status = run_while_held(oneshot, command, error);
	else
		manual_hold_leave_all(oneshot->control);
	if (command)
		user_command_free(command);
	return status;
}

int oneshot_suspend(const struct oneshot_request *request, char **program, struct error *error)
{
	struct oneshot oneshot = { .request = request };
	int status = open_script(&oneshot, MONITOR_ACT, error) ? suspend(&oneshot, program, error)
							       : (int)error->status;

	close_script(&oneshot);
	return status;
}

static void resume(struct oneshot *oneshot)
{
	struct control *control = oneshot->control;
	const struct source_status *roster = snapshot_source(control->snapshot, PID_LIST_SOURCE);
	struct error error;

	if (roster && roster->state != SOURCE_OK) {
		error_set(&error, STATUS_FAILED, "%s", roster->reason);
		audit_failure(&control->audit, "resume", 0, &error);
		return;
	}
	if (!oneshot->request->pid_count)
		resume_begin(control, NULL);
	for_each(target, oneshot->targets, oneshot->request->pid_count) {
		const struct process *job = control_find_process(control, *target, &error);

		if (job)
			resume_begin(control, job);
		else
			audit_failure(&control->audit, "resume", target->pid, &error);
	}
	if (control->audit.status && control->resumes)
		control->audit.status = STATUS_FAILED;
	while (control->resumes)
		take_turn(oneshot);
}

int oneshot_resume(const struct oneshot_request *request, struct error *error)
{
	struct oneshot oneshot = { .request = request };
	bool is_open = open_script(&oneshot, MONITOR_RESCUE, error);

	if (is_open && look(&oneshot, "resume", RESUME_TIMEOUT_NS))
		resume(&oneshot);
	enum status status = is_open ? oneshot.control->audit.status : error->status;

	close_script(&oneshot);
	return (int)status;
}
