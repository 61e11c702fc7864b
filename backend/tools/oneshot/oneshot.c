/*
 * The `suspend` and `resume` commands. They open the same parts as a monitor, but start neither of
 * its threads: the main thread takes one snapshot, and then runs the loop until the work is done.
 */
#include "qos/oneshot.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/procfs.h"
#include "control/actions/manual_hold.h"
#include "control/actions/resume.h"
#include "monitor/wiring.h"
#include "node/process/identity.h"
#include "node/process/pid_list.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"
#include "tools/oneshot/user_command.h"

/*
 * Roles and limits depend on what the sources say, so `suspend` waits for them even through the 9 s
 * for which a failing preemption can hold the driver's locks.
 */
#define SUSPEND_TIMEOUT_NS (12 * NS_PER_S)

/* This many descriptors let `resume` run all its repairs side by side. */
#define RESUME_DESCRIPTORS 256

/* One pid from the command line. */
struct oneshot_target {
	struct oneshot *oneshot;
	struct process_id id;
	struct hold_plan *plan; /* for `suspend`, once the hold is known to be allowed */
};

struct oneshot {
	const struct oneshot_request *request;
	struct events *events;
	struct wiring wiring;
	struct control *control;
	struct oneshot_target *targets; /* one for each of request->pids */
	enum status status;		/* the exit status so far */
};

/* A failure outweighs a refusal, since a refusal promises that nothing was touched. */
static void note_failure(void *context, enum status status)
{
	struct oneshot *oneshot = context;

	if (oneshot->status != STATUS_FAILED)
		oneshot->status = status;
}

static void report_events(struct oneshot *oneshot)
{
	struct snapshot *draft = draft_new();

	events_move_to(oneshot->events, draft);
	for_each(event, draft->events, draft->event_count)
		oneshot->request->report(oneshot->request->context, event);
	snapshot_release(draft);
}

static void run_loop_once(struct oneshot *oneshot)
{
	loop_run_once(oneshot->wiring.loop, TIME_NEVER);
	report_events(oneshot);
}

static bool parse_pids(struct oneshot *oneshot, struct error *error)
{
	const struct oneshot_request *request = oneshot->request;

	for (size_t i = 0; i < request->pid_count; i++) {
		int64_t pid;

		if (!text_to_int(request->pids[i], 1, INT_MAX, &pid))
			return error_set(
				error, STATUS_USAGE,
				"'%.60s' is not a pid; give a number from the PID column of "
				"`gputop-qos snapshot`",
				request->pids[i]);
		oneshot->targets[i] =
			(struct oneshot_target){ oneshot, .id = { .pid = (pid_t)pid } };
	}
	return true;
}

static bool open_oneshot(struct oneshot *oneshot, enum monitor_mode mode, struct error *error)
{
	oneshot->targets = memory_alloc(oneshot->request->pid_count, sizeof(*oneshot->targets));
	oneshot->events = events_new(&system_clock, NULL, NULL);
	if (!parse_pids(oneshot, error) ||
	    !wiring_open(&oneshot->wiring, oneshot->request->settings, mode, &system_clock,
			 oneshot->events, error))
		return false;
	oneshot->control = oneshot->wiring.control;
	control_watch_failures(oneshot->control, note_failure, oneshot);
	return true;
}

static void close_oneshot(struct oneshot *oneshot)
{
	report_events(oneshot);
	if (oneshot->wiring.loop)
		wiring_close(&oneshot->wiring, NULL);
	events_free(oneshot->events);
	for_each(target, oneshot->targets, oneshot->request->pid_count)
		free(target->plan);
	free(oneshot->targets);
}

static bool check_caller(struct oneshot *oneshot, const char *verb)
{
	struct error error;

	if (control_check_caller(oneshot->control, &error))
		return true;
	control_report_failure(oneshot->control, verb,
			       oneshot->request->pid_count ? oneshot->targets[0].id.pid : 0,
			       &error);
	return false;
}

/*
 * Gives control a snapshot. Sampling can take seconds, so each pid is first bound to the start time
 * of its process: if that exits meanwhile, a new process with the same pid is not touched.
 */
static void sample_node(struct oneshot *oneshot, struct sample_request request)
{
	struct wiring *wiring = &oneshot->wiring;
	struct procfs_stat stat;

	for_each(target, oneshot->targets, oneshot->request->pid_count)
		if (wiring->context.is_live &&
		    procfs_read_stat(wiring->context.root_fd, target->id.pid, &stat))
			target->id = stat.id;
	const struct snapshot *snapshot = wiring_sample(wiring, &request, false);

	/* The demo's processes are not in /proc, so their start times come from the snapshot. */
	for_each(target, oneshot->targets, oneshot->request->pid_count)
		if (snapshot->simulated && snapshot_process(snapshot, target->id.pid))
			target->id = snapshot_process(snapshot, target->id.pid)->id;
	snapshot_release(snapshot);
	loop_flush(wiring->loop);
}

static void store_plan(void *context, const struct hold_plan_result *result)
{
	struct oneshot_target *target = context;

	if (!result->is_allowed) {
		control_report_failure(target->oneshot->control, "suspend", target->id.pid,
				       &result->error);
		return;
	}
	target->plan = memory_alloc(1, sizeof(*target->plan));
	*target->plan = result->plan;
}

/* Plans every hold before any is placed, so that one refusal leaves all the jobs untouched. */
static bool plan_holds(struct oneshot *oneshot)
{
	struct action action = { .only = oneshot->request->settings->only, .confirmed = true };

	for_each(target, oneshot->targets, oneshot->request->pid_count) {
		action.target = target->id;
		hold_plan_request(oneshot->control, &action, store_plan, target);
	}
	while (control_is_planning(oneshot->control))
		run_loop_once(oneshot);
	return oneshot->status == STATUS_DONE;
}

static void end_holds(struct oneshot *oneshot, const char *why)
{
	manual_hold_drop(oneshot->control, NULL, why);
	while (manual_hold_count(oneshot->control, MANUAL_HOLD_ENDING) ||
	       control_is_planning(oneshot->control))
		run_loop_once(oneshot);
}

/* Holds every job or none. The holds end with this process, so dying half way leaves none. */
static bool hold_all(struct oneshot *oneshot)
{
	struct control *control = oneshot->control;
	struct sample_request request = wiring_sample_request(&oneshot->wiring);

	if (!check_caller(oneshot, "suspend"))
		return false;
	request.timeout_ns = SUSPEND_TIMEOUT_NS;
	sample_node(oneshot, request);
	if (!plan_holds(oneshot))
		return false;
	for_each(target, oneshot->targets, oneshot->request->pid_count)
		manual_hold_begin(control, target->plan);
	while (manual_hold_count(control, MANUAL_HOLD_PLACING) && oneshot->status == STATUS_DONE)
		run_loop_once(oneshot);
	if (oneshot->status == STATUS_DONE)
		return true;
	/* If some job was already held, this is no longer a mere refusal. */
	if (manual_hold_count(control, MANUAL_HOLD_ACTIVE))
		oneshot->status = STATUS_FAILED;
	end_holds(oneshot, "not every job could be held");
	return false;
}

/* Runs the user's command, ends the holds, and returns the exit status. */
static int run_while_held(struct oneshot *oneshot, struct user_command *command,
			  struct error *error)
{
	user_command_start(command, oneshot->wiring.loop, error);
	while (user_command_status(command) < 0)
		run_loop_once(oneshot);
	end_holds(oneshot, NULL);
	if (oneshot->status == STATUS_DONE)
		return user_command_status(command);
	error_set(
		error, STATUS_FAILED,
		"the hold ended before the command did (status %d); if it ran out, raise --for or "
		"--max-hold",
		user_command_status(command));
	return STATUS_FAILED;
}

static int suspend_targets(struct oneshot *oneshot, char **program, struct error *error)
{
	struct user_command *command = program ? user_command_new(program, error) : NULL;
	int status = STATUS_DONE;

	if (program && !command)
		return (int)error->status;
	if (!hold_all(oneshot))
		status = (int)oneshot->status;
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
	int status = open_oneshot(&oneshot, MONITOR_ACT, error)
			     ? suspend_targets(&oneshot, program, error)
			     : (int)error->status;

	close_oneshot(&oneshot);
	return status;
}

/* This runs after the resume, since a command line or a user's name can take any time to read. */
static const struct snapshot *look_up_names(void *context, const struct snapshot *unnamed)
{
	const struct wiring *wiring = context;

	if (unnamed->simulated)
		return snapshot_retain(unnamed);
	struct sample_request request = wiring_sample_request(wiring);
	struct source *identity = identity_source_open(&wiring->context);
	struct snapshot *draft = draft_new();

	for_each(process, unnamed->processes, unnamed->process_count)
		ARENA_PUSH(draft->arena, draft->processes, draft->process_count)->id = process->id;
	identity->fill(identity, draft, &request);
	identity->close(identity);
	return draft;
}

static void resume_targets(struct oneshot *oneshot)
{
	struct control *control = oneshot->control;
	struct error error;

	sample_node(oneshot, wiring_sample_request(&oneshot->wiring));
	const struct source_status *pids =
		snapshot_source(control_snapshot(control), PID_LIST_SOURCE);

	/* The processes that could be listed are still resumed, but the command fails. */
	if (pids && pids->state != SOURCE_OK) {
		error_set(&error, STATUS_FAILED, "%s", pids->reason);
		control_report_failure(control, "resume", 0, &error);
		if (!control_snapshot(control)->process_count)
			return;
	}
	if (!oneshot->request->pid_count)
		resume_begin_unnamed(control, look_up_names, &oneshot->wiring);
	for_each(target, oneshot->targets, oneshot->request->pid_count) {
		const struct process *job = control_find_process(control, target->id, &error);

		if (job)
			resume_begin(control, job);
		else
			control_report_failure(control, "resume", target->id.pid, &error);
	}
	/* If one pid was refused while another is being resumed, this is no longer a mere refusal.
	 */
	if (oneshot->status != STATUS_DONE && resume_is_pending(control))
		oneshot->status = STATUS_FAILED;
	while (resume_is_pending(control))
		run_loop_once(oneshot);
}

/* Raising the hard limit needs CAP_SYS_RESOURCE. Without it, we make do with what there is. */
static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= RESUME_DESCRIPTORS)
		return;
	struct rlimit wanted = { RESUME_DESCRIPTORS,
				 MAX(limit.rlim_max, (rlim_t)RESUME_DESCRIPTORS) };

	if (setrlimit(RLIMIT_NOFILE, &wanted) != 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

int oneshot_resume(const struct oneshot_request *request, struct error *error)
{
	struct oneshot oneshot = { .request = request };

	raise_descriptor_limit();
	if (!open_oneshot(&oneshot, request->pid_count ? MONITOR_RESCUE : MONITOR_PANIC, error))
		oneshot.status = error->status;
	else if (check_caller(&oneshot, "resume"))
		resume_targets(&oneshot);
	close_oneshot(&oneshot);
	return (int)oneshot.status;
}
