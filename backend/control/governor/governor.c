#include "control/governor/governor.h"

#include <stdlib.h>

#include "control/governor/job_list.h"
#include "control/governor/service_list.h"
#include "control/governor/service_polling.h"
#include "control/governor/status.h"
#include "control/governor/toggle_stats.h"
#include "control/governor/waiters.h"
#include "qos/text.h"

/* While the governor is on, it renews claims, ends pauses and publishes its status this often. */
#define TICK_NS (100 * NS_PER_MS)
/* The policy assumes this cost of a toggle until it has measured one. */
#define ASSUMED_TOGGLE_NS NS_PER_MS
/*
 * Without snapshots the governor would not see a job turn online. So when one is this much overdue,
 * it stops renewing its claims, which then lapse.
 */
#define SNAPSHOT_TIMEOUT_NS (30 * NS_PER_S)

static void on_tick(void *context)
{
	struct governor *governor = context;
	int64_t now_ns = governor_now_ns(governor), span_ns = now_ns - governor->ticked_ns;
	bool has_recent_snapshot = now_ns - governor->snapshot_seen_ns <
				   SNAPSHOT_TIMEOUT_NS + governor_settings(governor)->refresh_ns;

	service_list_tick(governor);
	for_each_job(job, governor) {
		offline_job_tick(job, has_recent_snapshot);
		held_time_decay(&job->times, span_ns);
	}
	if (job_list_end_pauses(governor) && has_recent_snapshot)
		job_list_update(governor);
	service_polling_update(governor);
	if (governor->has_online)
		governor->online_seen_ns = now_ns;
	toggle_stats_decay(governor, span_ns);
	toggle_stats_log_summary(governor, false);
	status_publish(governor);
	governor->ticked_ns = now_ns;
	loop_arm(governor->loop, &governor->tick_timer, now_ns + TICK_NS);
}

static void stop_watchers(struct governor *governor, const struct governor_watcher *end)
{
	for (struct governor_watcher *each = STAILQ_FIRST(&governor->watchers); each != end;
	     each = STAILQ_NEXT(each, link))
		if (each->stopped)
			each->stopped(each->context);
}

static bool start_watchers(struct governor *governor, struct error *error)
{
	struct governor_watcher *each;

	STAILQ_FOREACH(each, &governor->watchers, link) {
		if (each->starting && !each->starting(each->context, error)) {
			stop_watchers(governor, each);
			return false;
		}
	}
	return true;
}

static bool turn_on(struct governor *governor, struct error *error)
{
	int64_t now_ns = governor_now_ns(governor);

	if (!(governor_settings(governor)->dry_run ||
	      control_check_caller(governor->control, error)) ||
	    !start_watchers(governor, error))
		return false;
	governor->is_on = true;
	governor->ticked_ns = governor->last_summary.time_ns = now_ns;
	governor->online_seen_ns = now_ns;
	governor->alarm = 0;
	for_each_service(service, governor) {
		service->signal_seen_ns = now_ns;
		service->alarm = 0;
		service->policy.budget = (struct miss_budget){ 0 };
		service->policy.duty = (struct policy_duty){ 0 };
	}
	service_list_tick(governor);
	loop_arm(governor->loop, &governor->tick_timer, now_ns + TICK_NS);
	return true;
}

/* Stops the timers and logs a last summary. The caller ends the claims. */
static void turn_off(struct governor *governor)
{
	for_each_job(job, governor)
		offline_job_tick(job, false);
	toggle_stats_log_summary(governor, true);
	governor->is_on = false;
	service_polling_update(governor);
	loop_arm(governor->loop, &governor->tick_timer, TIME_NEVER);
	for_each_service(service, governor)
		loop_arm(governor->loop, &service->decision_timer, TIME_NEVER);
}

/* Lets @job be governed again at once, and forgets its strikes. Its escapes still count. */
static void end_pause(struct offline_job *job)
{
	job->pause = PAUSE_NONE;
	job->backoff = (struct backoff){ 0 };
	job->refusal_doublings = 0;
}

static bool switch_all(struct governor *governor, bool on, struct error *error)
{
	if (on && !governor->is_on && !turn_on(governor, error))
		return false;
	if (!on && governor->is_on) {
		turn_off(governor);
		job_list_update(governor);
		waiters_reply_if_known(governor);
		stop_watchers(governor, NULL);
	}
	for_each_job(job, governor)
		end_pause(job);
	if (on)
		exclusions_clear(&governor->exclusions);
	return true;
}

/* Returns the job of @pid, or NULL with @error set. */
static struct offline_job *switch_job(struct governor *governor, bool on, pid_t pid,
				      const char *who, struct error *error)
{
	const struct snapshot *snapshot = control_snapshot(governor->control);
	const struct process *process = snapshot_process(snapshot, pid);
	struct offline_job *job = process ? job_list_find(governor, process) : NULL;

	if (!governor->is_on || !job) {
		error_set(error, STATUS_REFUSED,
			  governor->is_on
				  ? "process %d is no offline GPU job; `governor status` lists them"
				  : "the governor is off, for %d too; run `governor on` first",
			  pid);
		return NULL;
	}
	if (!process->id.start_time) {
		error_set(error, STATUS_REFUSED,
			  "process %d has not been identified yet; try again", pid);
		return NULL;
	}
	if (on) {
		end_pause(job);
		exclusions_remove_job(&governor->exclusions, snapshot, process);
	} else {
		exclusions_add_job(&governor->exclusions, snapshot, process, who);
	}
	return job;
}

bool governor_switch(struct governor *governor, bool on, pid_t pid, const char *who,
		     struct error *error)
{
	struct offline_job *job = pid ? switch_job(governor, on, pid, who, error) : NULL;

	if (pid ? !job : !switch_all(governor, on, error))
		return false;
	audit_event(control_audit(governor->control), EVENT_INFO,
		    on ? "governor-on" : "governor-off", pid, "%s turned the governor %s%s%s", who,
		    on ? "on" : "off", job ? " for " : "", job ? job->title.text : "");
	job_list_update(governor);
	governor->has_been_on |= on;
	status_publish(governor);
	return true;
}

void governor_note_resume(struct governor *governor, pid_t pid)
{
	const struct process *process = snapshot_process(control_snapshot(governor->control), pid);
	const struct offline_job *named = process ? job_list_find(governor, process) : NULL;

	for_each_job(job, governor) {
		/* An attached job learns of the resume from its holders, which end its claim. */
		if ((!pid || job == named) && job->is_present && !job->obstacle &&
		    job->stage != JOB_ATTACHED)
			offline_job_pause_for_operator(job);
	}
}

const struct exclusions *governor_exclusions(const struct governor *governor)
{
	return &governor->exclusions;
}

void governor_await_exclusions(struct governor *governor)
{
	exclusions_clear(&governor->exclusions);
	governor->awaits_exclusions = true;
}

void governor_restore_exclusions(struct governor *governor, const struct exclusions *saved)
{
	exclusions_add_all(&governor->exclusions, saved);
	governor->awaits_exclusions = false;
	job_list_update(governor);
	status_publish(governor);
}

void governor_forget_exclusion(struct governor *governor, struct process_id id)
{
	exclusions_remove(&governor->exclusions, id);
}

bool governor_is_on(const struct governor *governor)
{
	return governor->is_on;
}

/* Switches the governor in the name of whoever runs this program. A failure becomes an event. */
static void switch_as_operator(struct governor *governor, bool on)
{
	struct audit *audit = control_audit(governor->control);
	struct error error;

	if (!governor_switch(governor, on, 0, audit->who, &error))
		audit_failure(audit, "start the governor", 0, &error);
}

static void handle_on_action(void *governor)
{
	switch_as_operator(governor, true);
}

static void handle_off_action(void *governor)
{
	switch_as_operator(governor, false);
}

void governor_act(struct governor *governor, const struct action *action)
{
	loop_post(governor->loop,
		  action->kind == ACTION_GOVERNOR_ON ? handle_on_action : handle_off_action,
		  governor);
}

void governor_watch(struct governor *governor, struct governor_watcher *watcher)
{
	STAILQ_INSERT_TAIL(&governor->watchers, watcher, link);
}

/* A console is useful without its governor, so there a failure to start is only an event. */
bool governor_start(struct governor *governor, struct error *error)
{
	const struct run_flags *flags = &control_context(governor->control)->flags;

	if (governor->starts_on && flags->is_interactive)
		switch_as_operator(governor, true);
	return !governor->starts_on || !flags->owns_governor ||
	       governor_switch(governor, true, 0, control_audit(governor->control)->who, error);
}

static bool has_section_with_policy(const struct settings *settings)
{
	enum policy_kind kind;
	struct error ignored;

	for_each(section, settings->services, settings->service_count)
		if (section->governor &&
		    policy_config_parse_kind(section->governor, &kind, &ignored) &&
		    kind != POLICY_OFF)
			return true;
	return false;
}

/* Without --governor, the policy is `auto` in a daemon that can act, and otherwise off. */
static bool read_settings(struct governor *governor, const struct settings *settings,
			  struct error *error)
{
	struct policy_config config = { .toggle_ns = ASSUMED_TOGGLE_NS };
	bool can_act = (!settings->readonly && !settings->root) || settings->dry_run;
	bool has_section = can_act && has_section_with_policy(settings);

	if (control_context(governor->control)->flags.owns_governor && can_act)
		config.kind = POLICY_AUTO;
	if ((settings->governor &&
	     !policy_config_parse_kind(settings->governor, &config.kind, error)) ||
	    !policy_config_read(settings, &config, error))
		return false;
	governor->starts_on = config.kind != POLICY_OFF || has_section;
	governor->protects_only_sections =
		settings->governor && config.kind == POLICY_OFF && has_section;
	/* A governor that starts off uses `auto` when it is turned on later. */
	if (config.kind == POLICY_OFF)
		config.kind = POLICY_AUTO;
	governor->config = config;
	governor->settings = settings;
	return true;
}

bool governor_check_settings(const struct governor *governor, const struct settings *settings,
			     struct error *error)
{
	struct governor trial = { .control = governor->control };

	return read_settings(&trial, settings, error) &&
	       (!trial.starts_on || settings->dry_run ||
		control_check_caller(governor->control, error));
}

/* An operator's `governor off` outlasts a reload that is about something else. */
void governor_reconfigure(struct governor *governor, const struct settings *settings,
			  const char *who)
{
	bool started_on = governor->starts_on;
	struct error error;

	if (!read_settings(governor, settings, &error) ||
	    (governor->starts_on != started_on && governor->starts_on != governor->is_on &&
	     !governor_switch(governor, governor->starts_on, 0, who, &error)))
		audit_failure(control_audit(governor->control), "reconfigure the governor", 0,
			      &error);
}

struct governor *governor_open(struct control *control, struct error *error)
{
	struct governor *governor = memory_alloc(1, sizeof(*governor));

	governor->control = control;
	governor->loop = control_loop(control);
	if (!read_settings(governor, control_context(control)->settings, error)) {
		free(governor);
		return NULL;
	}
	STAILQ_INIT(&governor->watchers);
	TAILQ_INIT(&governor->jobs);
	governor->tick_timer = (struct loop_timer){ .handle = on_tick, .context = governor };
	service_list_init(governor);
	status_publish(governor);
	return governor;
}

void governor_close(struct governor *governor)
{
	/* Calls that are still posted use the governor, so they run now, but without the watchers,
	 * whose owners may be gone. */
	STAILQ_INIT(&governor->watchers);
	loop_flush(governor->loop);
	if (governor->is_on)
		turn_off(governor);
	job_list_free(governor);
	exclusions_clear(&governor->exclusions);
	service_list_free(governor);
	snapshot_release(governor->status);
	snapshot_release(governor->offered_status);
	free(governor);
}
