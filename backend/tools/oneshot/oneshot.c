/*
 * The `suspend` and `resume` commands. They open the same parts as a monitor, but start neither of
 * its threads: the main thread takes one snapshot, and then runs the loop until the work is done.
 */
#include "qos/oneshot.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "control/actions/manual_hold.h"
#include "control/actions/resume.h"
#include "monitor/wiring.h"
#include "node/process/identity.h"
#include "node/process/pid_list.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"
#include "tools/oneshot/caller_cgroup.h"
#include "tools/oneshot/outcome.h"
#include "tools/oneshot/user_command.h"
#include "tools/targets/target.h"

/*
 * Roles and limits depend on what the sources say, so `suspend` waits for them even through the 9 s
 * for which a failing preemption can hold the driver's locks.
 */
#define SUSPEND_TIMEOUT_NS (12 * NS_PER_S)

/* This many descriptors let `resume` run all its repairs side by side. */
#define RESUME_DESCRIPTORS 256

struct oneshot {
	const struct oneshot_request *request;
	struct events *events;
	struct wiring wiring;
	struct control *control;
	struct target *targets;	 /* one for each of request->targets */
	struct hold_plan *plans; /* for `suspend`: the holds that are known to be allowed */
	size_t plan_count;
	struct command_outcome outcome;
	enum status status; /* the exit status so far */
};

/* A job for which a hold is being planned. */
struct plan_request {
	struct oneshot *oneshot;
	pid_t pid;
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
	for_each(event, draft->events, draft->event_count) {
		oneshot->request->report(oneshot->request->context, event);
		outcome_add_event(&oneshot->outcome, event);
	}
	snapshot_release(draft);
}

static void run_loop_once(struct oneshot *oneshot)
{
	loop_run_once(oneshot->wiring.loop, TIME_NEVER);
	report_events(oneshot);
}

static bool parse_targets(struct oneshot *oneshot, struct error *error)
{
	const struct oneshot_request *request = oneshot->request;

	for (size_t i = 0; i < request->target_count; i++) {
		if (!target_parse(&oneshot->targets[i], request->targets[i], request->settings,
				  error))
			return false;
		if (request->settings->only && oneshot->targets[i].match)
			return error_set(
				error, STATUS_USAGE,
				"--only takes pids, since a match could fit some of a job's "
				"ranks unnoticed; give the pids, or leave out --only");
	}
	return true;
}

static bool open_oneshot(struct oneshot *oneshot, enum monitor_mode mode, struct error *error)
{
	oneshot->targets = memory_alloc(oneshot->request->target_count, sizeof(*oneshot->targets));
	oneshot->events = events_new(&system_clock, NULL, NULL);
	oneshot->outcome.simulated = oneshot->request->settings->demo;
	if (!parse_targets(oneshot, error) ||
	    !wiring_open(&oneshot->wiring, oneshot->request->settings, mode, &system_clock,
			 oneshot->events, error))
		return false;
	oneshot->control = oneshot->wiring.control;
	control_watch_failures(oneshot->control, note_failure, oneshot);
	return true;
}

/* Returns @status. */
static int close_oneshot(struct oneshot *oneshot, int status, const struct error *error)
{
	report_events(oneshot);
	if (oneshot->wiring.loop)
		wiring_close(&oneshot->wiring, NULL);
	if (oneshot->request->settings->json) {
		char *json = outcome_to_json(&oneshot->outcome, status, error);

		oneshot->request->report_json(json);
		free(json);
	}
	arena_clear(&oneshot->outcome.arena);
	events_free(oneshot->events);
	for_each(target, oneshot->targets, oneshot->request->target_count)
		target_release(target);
	free(oneshot->targets);
	free(oneshot->plans);
	return status;
}

static bool check_caller(struct oneshot *oneshot, const char *verb)
{
	struct error error;

	if (control_check_caller(oneshot->control, &error))
		return true;
	control_report_failure(oneshot->control, verb,
			       oneshot->request->target_count ? oneshot->targets[0].id.pid : 0,
			       &error);
	return false;
}

/* Gives control a snapshot, which stays its newest until the command ends, and returns that. */
static const struct snapshot *sample_node(struct oneshot *oneshot, struct sample_request request)
{
	snapshot_release(wiring_sample(&oneshot->wiring, &request, false));
	loop_flush(oneshot->wiring.loop);
	return control_snapshot(oneshot->control);
}

static void store_plan(void *context, const struct hold_plan_result *result)
{
	const struct plan_request *request = context;
	struct oneshot *oneshot = request->oneshot;

	if (result->is_allowed)
		*ARRAY_PUSH(oneshot->plans, oneshot->plan_count) = result->plan;
	else
		control_report_failure(oneshot->control, "suspend", request->pid, &result->error);
}

/* Under --only, each pid counts by itself, although several may be ranks of one job. */
static struct found_jobs find_jobs_to_hold(struct oneshot *oneshot, const struct snapshot *snapshot)
{
	struct found_jobs jobs = { 0 };
	struct error error;

	for_each(target, oneshot->targets, oneshot->request->target_count) {
		struct found_jobs named = { 0 };

		if (!target_find_jobs(target, snapshot, &named, &error))
			control_report_failure(oneshot->control, "suspend", target->id.pid, &error);
		for_each(job, named.items, named.count)
			if (oneshot->request->settings->only || !found_jobs_contain(&jobs, *job))
				*ARRAY_PUSH(jobs.items, jobs.count) = *job;
		free(named.items);
	}
	return jobs;
}

/* Plans every hold before any is placed, so that one refusal leaves all the jobs untouched. */
static bool plan_holds(struct oneshot *oneshot)
{
	struct action action = { .only = oneshot->request->settings->only, .confirmed = true };
	struct sample_request sample = wiring_sample_request(&oneshot->wiring);

	sample.timeout_ns = SUSPEND_TIMEOUT_NS;
	struct found_jobs jobs = find_jobs_to_hold(oneshot, sample_node(oneshot, sample));
	struct plan_request *requests = memory_alloc(jobs.count, sizeof(*requests));

	for (size_t i = 0; i < jobs.count; i++) {
		action.target = jobs.items[i]->id;
		requests[i] = (struct plan_request){ oneshot, action.target.pid };
		hold_plan_request(oneshot->control, &action, store_plan, &requests[i]);
	}
	while (control_is_planning(oneshot->control))
		run_loop_once(oneshot);
	free(requests);
	free(jobs.items);
	return oneshot->status == STATUS_DONE;
}

static void add_planned_processes(struct oneshot *oneshot, const char *word)
{
	const struct snapshot *snapshot = control_snapshot(oneshot->control);

	for_each(plan, oneshot->plans, oneshot->plan_count)
		for_each(id, plan->processes, plan->count)
			outcome_add_process(&oneshot->outcome, snapshot_process(snapshot, id->pid),
					    word, plan->limit_ns);
}

static void report_dry_run(struct oneshot *oneshot)
{
	for_each(plan, oneshot->plans, oneshot->plan_count)
		events_add(oneshot->events, EVENT_INFO, "dry-run", plan->pid,
			   "dry run: would suspend %s, %s%s", plan->title.text,
			   hold_plan_format_limit(plan).text,
			   plan->stalls_peers ? "; its RDMA peers would wait" : "");
	add_planned_processes(oneshot, "would-suspend");
}

static void end_holds(struct oneshot *oneshot, const char *why)
{
	manual_hold_drop(oneshot->control, NULL, why);
	while (manual_hold_count(oneshot->control, MANUAL_HOLD_ENDING) ||
	       control_is_planning(oneshot->control))
		run_loop_once(oneshot);
}

/* Reports a failure if the holds are sure to end as this process exits, and warns if they may. */
static void check_holds_will_last(struct oneshot *oneshot)
{
	const struct source_context *context = &oneshot->wiring.context;
	struct error error;

	if (!context->is_live)
		return;
	enum caller_cgroup cgroup = caller_cgroup_inspect(context->root_fd, getpid(),
							  oneshot->plans, oneshot->plan_count);

	if (cgroup == CALLER_CGROUP_HAS_OTHERS)
		audit_event(
			control_audit(oneshot->control), EVENT_WARNING, "cgroup", 0,
			"the holder may not leave this unit or container, so the hold ends when "
			"that does; let it write to the host's /sys/fs/cgroup to keep the hold");
	if (cgroup != CALLER_CGROUP_ENDS_WITH_CALLER)
		return;
	error_set(&error, STATUS_FAILED,
		  "the holder may not leave this unit or container, which ends with this command; "
		  "use `suspend TARGET -- sleep SECONDS`, or let it write to the host's "
		  "/sys/fs/cgroup");
	control_report_failure(oneshot->control, "leave the hold in force", 0, &error);
}

/* Holds every job or none. The holds end with this process, so dying half way leaves none. */
static bool hold_all(struct oneshot *oneshot, bool must_outlast_us)
{
	struct control *control = oneshot->control;

	for_each(plan, oneshot->plans, oneshot->plan_count)
		manual_hold_begin(control, plan);
	while (manual_hold_count(control, MANUAL_HOLD_PLACING) && oneshot->status == STATUS_DONE)
		run_loop_once(oneshot);
	if (must_outlast_us && oneshot->status == STATUS_DONE)
		check_holds_will_last(oneshot);
	add_planned_processes(oneshot, oneshot->status == STATUS_DONE ? "suspended" : "failed");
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
	if (!check_caller(oneshot, "suspend") || !plan_holds(oneshot) ||
	    (!oneshot->outcome.dry_run && !hold_all(oneshot, !command)))
		status = (int)oneshot->status;
	else if (oneshot->outcome.dry_run)
		report_dry_run(oneshot);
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
	/* `dry-run` in the configuration file is for the governor, and must not disarm this. */
	bool is_dry_run = request->settings->dry_run && !request->settings->dry_run_is_configured;
	struct oneshot oneshot = { .request = request, .outcome.dry_run = is_dry_run };
	int status = open_oneshot(&oneshot, MONITOR_ACT, error)
			     ? suspend_targets(&oneshot, program, error)
			     : (int)error->status;

	return close_oneshot(&oneshot, status, error);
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

/* A match that fits nothing is no error, since a job that has ended needs no resume. */
static void resume_named_jobs(struct oneshot *oneshot, const struct target *target,
			      struct found_jobs *all)
{
	struct found_jobs jobs = { 0 };
	struct error error;
	bool is_found = target_find_jobs(target, control_snapshot(oneshot->control), &jobs, &error);

	if (!is_found && target->match && !jobs.is_uncertain)
		events_add(oneshot->events, EVENT_INFO, "not-held", 0, "nothing to resume: %s",
			   error.text);
	else if (!is_found)
		control_report_failure(oneshot->control, "resume", target->id.pid, &error);
	for_each(job, jobs.items, jobs.count) {
		resume_begin(oneshot->control, *job);
		*ARRAY_PUSH(all->items, all->count) = *job;
	}
	free(jobs.items);
}

static void add_resumed_processes(struct oneshot *oneshot, const struct found_jobs *jobs)
{
	const struct snapshot *snapshot = control_snapshot(oneshot->control);

	report_events(oneshot);
	outcome_add_resumed(&oneshot->outcome, snapshot);
	for_each(process, snapshot->processes, snapshot->process_count)
		if (found_jobs_contain(jobs, process))
			outcome_add_process(&oneshot->outcome, process, "not-held", TIME_NEVER);
}

static void resume_targets(struct oneshot *oneshot)
{
	struct control *control = oneshot->control;
	struct found_jobs jobs = { 0 };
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
	if (!oneshot->request->target_count)
		resume_begin_unnamed(control, look_up_names, &oneshot->wiring);
	for_each(target, oneshot->targets, oneshot->request->target_count)
		resume_named_jobs(oneshot, target, &jobs);
	/* If one target was refused while another is being resumed, this is no mere refusal. */
	if (oneshot->status != STATUS_DONE && resume_is_pending(control))
		oneshot->status = STATUS_FAILED;
	while (resume_is_pending(control))
		run_loop_once(oneshot);
	add_resumed_processes(oneshot, &jobs);
	free(jobs.items);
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
	if (!open_oneshot(&oneshot, request->target_count ? MONITOR_RESCUE : MONITOR_PANIC, error))
		oneshot.status = error->status;
	else if (check_caller(&oneshot, "resume"))
		resume_targets(&oneshot);
	return close_oneshot(&oneshot, (int)oneshot.status, error);
}
