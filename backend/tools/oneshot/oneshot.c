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
#define SUSPEND_PATIENCE_NS (12 * NS_PER_S)
#define RESUME_PATIENCE_NS (500 * NS_PER_MS)

struct script {
	const struct script_request *request;
	struct assembly assembly;
	struct control *control;
	struct process_id *targets;
};

static void ignore_wake(void *context)
{
	(void)context;
}

static void report_events(struct script *script)
{
	struct snapshot *draft = draft_new();

	events_move_to(script->assembly.context.events, draft);
	for_each(event, draft->events, draft->event_count)
		script->request->report(script->request->context, event);
	snapshot_release(draft);
}

static void take_turn(struct script *script)
{
	loop_run_once(script->assembly.loop, TIME_NEVER);
	report_events(script);
}

static bool parse_pids(const struct script_request *request, struct process_id *targets,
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

static bool open_script(struct script *script, enum monitor_mode mode, struct error *error)
{
	script->targets = memory_alloc(script->request->pid_count + 1, sizeof(*script->targets));
	script->assembly.context = (struct source_context){
		.settings = script->request->settings,
		.clock = &system_clock,
		.mode = mode,
		.events = events_new(&system_clock, ignore_wake, NULL),
	};
	if (!parse_pids(script->request, script->targets, error) ||
	    !assemble_open(&script->assembly, error))
		return false;
	script->control = script->assembly.control;
	return true;
}

static void close_script(struct script *script)
{
	report_events(script);
	if (script->assembly.loop)
		assemble_close(&script->assembly);
	events_free(script->assembly.context.events);
	free(script->targets);
}

/* Binds each pid to its process before looking, so that a later owner of it is never meant. */
static bool look(struct script *script, const char *verb, int64_t patience_ns)
{
	struct assembly *assembly = &script->assembly;
	struct round round = { .now_ns = loop_now_ns(assembly->loop), .patience_ns = patience_ns };
	struct procfs_stat stat;
	struct error error;

	if (!plan_check_caller(script->control, &error))
		return journal_fail(&script->control->journal, verb, script->targets[0].pid,
				    &error);
	for_each(target, script->targets, script->request->pid_count)
		if (assembly->context.is_live &&
		    procfs_read_stat(assembly->context.root_fd, target->pid, &stat))
			*target = stat.id;
	struct snapshot *draft = draft_new();

	for_each(source, assembly->sources, assembly->source_count)
		(*source)->fill(*source, draft, &round);
	for_each(target, script->targets, script->request->pid_count)
		if (draft->simulated && snapshot_process(draft, target->pid))
			*target = snapshot_process(draft, target->pid)->id;
	snapshot_release(script->control->snapshot);
	script->control->snapshot = draft;
	return true;
}

static void drop_all(struct script *script, const char *why)
{
	placement_drop(script->control, NULL, why);
	while (script->control->placements)
		take_turn(script);
}

static bool begin_holds(struct script *script)
{
	struct control *control = script->control;
	size_t count = script->request->pid_count;
	struct plan *plans = memory_alloc(count, sizeof(*plans));
	struct action action = { .only = script->request->settings->only, .confirmed = true };
	struct error error;

	for (size_t i = 0; i < count; i++) {
		action.target = script->targets[i];
		if (!plan_hold(control, &action, &plans[i], &error))
			journal_fail(&control->journal, "suspend", action.target.pid, &error);
	}
	for (size_t i = 0; i < count && !control->journal.status; i++)
		placement_begin(control, &plans[i]);
	free(plans);
	return !control->journal.status;
}

/* The claims are tied to us throughout, so our death half way leaves nothing held. */
static bool hold_all(struct script *script)
{
	struct control *control = script->control;

	if (!look(script, "suspend", SUSPEND_PATIENCE_NS) || !begin_holds(script))
		return false;
	while (placement_count(control, PLACEMENT_PLACING) && !control->journal.status)
		take_turn(script);
	if (!control->journal.status)
		return true;
	if (placement_count(control, PLACEMENT_STANDING))
		control->journal.status = STATUS_FAILED;
	drop_all(script, "not every job could be held");
	return false;
}

static int run_while_held(struct script *script, struct child *child, struct error *error)
{
	child_start(child, script->assembly.loop, error);
	while (child_status(child) < 0)
		take_turn(script);
	drop_all(script, NULL);
	if (!script->control->journal.status)
		return child_status(child);
	error_set(
		error, STATUS_FAILED,
		"the hold ended before the command did (status %d); if it ran out, raise --for or "
		"--max-hold",
		child_status(child));
	return STATUS_FAILED;
}

static int suspend(struct script *script, char **program, struct error *error)
{
	struct child *child = program ? child_new(program, error) : NULL;
	int status = STATUS_DONE;

	if (program && !child)
		return (int)error->status;
	if (!hold_all(script))
		status = (int)script->control->journal.status;
	else if (child)
		status = run_while_held(script, child, error);
	else
		placement_leave_all(script->control);
	if (child)
		child_free(child);
	return status;
}

int script_suspend(const struct script_request *request, char **program, struct error *error)
{
	struct script script = { .request = request };
	int status = open_script(&script, MONITOR_ACT, error) ? suspend(&script, program, error)
							      : (int)error->status;

	close_script(&script);
	return status;
}

static void resume(struct script *script)
{
	struct control *control = script->control;
	const struct source_status *roster = snapshot_source(control->snapshot, ROSTER_SOURCE);
	struct error error;

	if (roster && roster->state != SOURCE_OK) {
		error_set(&error, STATUS_FAILED, "%s", roster->reason);
		journal_fail(&control->journal, "resume", 0, &error);
		return;
	}
	if (!script->request->pid_count)
		resumption_begin(control, NULL);
	for_each(target, script->targets, script->request->pid_count) {
		const struct process *job = plan_find(control, *target, &error);

		if (job)
			resumption_begin(control, job);
		else
			journal_fail(&control->journal, "resume", target->pid, &error);
	}
	if (control->journal.status && control->resumptions)
		control->journal.status = STATUS_FAILED;
	while (control->resumptions)
		take_turn(script);
}

int script_resume(const struct script_request *request, struct error *error)
{
	struct script script = { .request = request };
	bool is_open = open_script(&script, MONITOR_RESCUE, error);

	if (is_open && look(&script, "resume", RESUME_PATIENCE_NS))
		resume(&script);
	enum status status = is_open ? script.control->journal.status : error->status;

	close_script(&script);
	return (int)status;
}
