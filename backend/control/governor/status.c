#include "control/governor/status.h"

#include <stdlib.h>
#include <unistd.h>

#include "control/governor/alarms.h"
#include "control/governor/job_list.h"
#include "control/governor/toggle_stats.h"
#include "qos/text.h"
#include "qos/units.h"
#include "snapshot/schema.h"

#define DRY_RUN_LOG_GAP_NS NS_PER_S
/* Scrapes cannot protect a request that is over within this many scrape intervals. */
#define MIN_SCRAPES_PER_REQUEST 4

struct governor_source {
	struct source source;
	struct governor *governor;
	const struct snapshot *status; /* the last one that the sampler picked up, or NULL */
};

static const char *const reasons[REASON_COUNT] = {
	[REASON_NO_SIGNAL] = "no signal",
	[REASON_IDLE] = "no request is in flight",
	[REASON_ON_PACE] = "tokens are on pace",
	[REASON_SLICE] = "offline work has its slice",
	[REASON_IN_FLIGHT] = "requests are in flight",
	[REASON_FIRST_TOKEN] = "a first token is awaited",
	[REASON_NO_TOKENS] = "no token has come",
	[REASON_LATE] = "tokens are late",
	[REASON_BUDGET] = "too many recent misses to pace",
	[REASON_BETWEEN_SLICES] = "between slices",
	[REASON_LINGER] = "lingering after a request",
	[REASON_TOGGLE_LIMIT] = "toggles are at their limit",
	[REASON_LOST_WHILE_BUSY] = "scrapes stopped while it was busy",
};

const char *status_explain_no_signal(const struct governor *governor)
{
	const struct policy_config *config = &governor->policy.config;

	if (config->kind == POLICY_DUTY)
		return policy_config_has_slo(config)
			       ? "no samples of a latency that has an SLO"
			       : "no signal: a duty cycle needs --slo and --latency";
	if (config->kind == POLICY_GAUGE)
		return "no signal: no --latency URL tells the requests in flight";
	return "no signal: no gate client, in-flight gauge or latency with an SLO";
}

static bool is_too_quick_to_scrape(const struct policy_config *config, enum metric metric)
{
	return policy_config_slo_ratio(config, metric,
				       MIN_SCRAPES_PER_REQUEST * GAUGE_INTERVAL_NS) > 1;
}

static const char *format_decision_reason(const struct governor *governor, struct arena *arena)
{
	const struct policy *policy = &governor->policy;
	const char *reason = reasons[policy->decision.reason];

	if (policy->decision.acting == POLICY_DUTY)
		return arena_format(arena,
				    "%.0f%% duty, best effort: a burst is seen only after it hurt",
				    100 * policy->duty.share);
	if (policy->decision.acting == POLICY_GAUGE &&
	    (is_too_quick_to_scrape(&policy->config, METRIC_REQUEST) ||
	     is_too_quick_to_scrape(&policy->config, METRIC_TTFT)))
		return arena_format(arena, "%s; scrapes are too slow for this SLO, use the gate",
				    reason);
	if (policy->decision.acting == POLICY_GATE && policy->config.kind != POLICY_GATE &&
	    policy->gate.decoding)
		return arena_format(arena, "%s; a tpot SLO would allow pacing", reason);
	return reason;
}

/* Returns why @job is not governed, or a remark on one that is, or NULL. */
static const char *format_job_reason(const struct offline_job *job, struct arena *arena)
{
	int64_t left_ns = MAX(job->pause_end_ns - governor_now_ns(job->governor), 0);

	if (job->obstacle)
		return job->obstacle;
	if (job->refusal == REFUSAL_TRACED)
		return arena_format(arena, "left alone while it is traced: %s", job->pause_reason);
	if (job->refusal || (job->pause && job->pause_end_ns == TIME_NEVER))
		return arena_text(arena, job->pause_reason);
	if (job->pause)
		return arena_format(arena, "left alone for %s: %s",
				    units_stopwatch(left_ns / NS_PER_MS).text, job->pause_reason);
	if (job->stage != JOB_ATTACHED)
		return "attaching";
	return job->in_min_run ? "having its minimum run" : NULL;
}

static void list_jobs(const struct governor *governor, struct arena *arena,
		      struct governor_status *status)
{
	for_each_job(job, governor) {
		if (!job->is_present)
			continue;
		struct governed_job *entry = ARENA_PUSH(arena, status->jobs, status->job_count);

		entry->pid = job->leader.id.pid;
		entry->title = arena_text(arena, job->title.text);
		entry->governed = job->stage == JOB_ATTACHED;
		entry->reason = format_job_reason(job, arena);
		if (entry->governed)
			entry->kept_percent = held_time_kept_percent(&job->times);
	}
}

/* Sets the state and its reason when no job is attached. */
static void set_idle_state(const struct governor *governor, struct governor_status *status)
{
	status->state = GOVERNOR_WAITING;
	status->reason = "no offline job can be governed";
	if (!status->job_count)
		status->reason = "no job is marked offline";
	else if (!governor->has_online)
		status->reason = "no GPU process is online";
	for_each_job(job, governor) {
		if (offline_job_is_backing_off(job)) {
			status->state = GOVERNOR_BACKING_OFF;
			status->reason = "after failures";
		}
	}
}

static void set_state(const struct governor *governor, struct arena *arena,
		      struct governor_status *status)
{
	const struct policy_decision *decision = &governor->policy.decision;
	bool governs = false, holds = false;

	for_each_job(job, governor) {
		governs |= job->stage == JOB_ATTACHED;
		holds |= job->stage == JOB_ATTACHED && !job->in_min_run && decision->suspend;
	}
	if (!governs) {
		set_idle_state(governor, status);
		return;
	}
	status->kept_percent = held_time_kept_percent(&governor->times);
	status->state = holds ? GOVERNOR_HOLDING : GOVERNOR_RUNNING;
	status->reason = format_decision_reason(governor, arena);
	if (decision->suspend && !holds)
		status->reason = "offline work is having its minimum run";
	if (decision->reason == REASON_NO_SIGNAL) {
		status->state = GOVERNOR_WAITING;
		status->reason = status_explain_no_signal(governor);
	}
}

static void fill_status_while_on(struct governor *governor, struct arena *arena,
				 struct governor_status *status)
{
	const struct policy *policy = &governor->policy;

	status->policy = enum_word(&policy_names, policy->config.kind);
	if (policy->decision.acting)
		status->acting = enum_word(&policy_names, policy->decision.acting);
	status->in_flight = policy_in_flight(policy, governor_now_ns(governor));
	list_jobs(governor, arena, status);
	set_state(governor, arena, status);
	status->alarm = alarms_update(governor, arena);
}

void status_publish(struct governor *governor)
{
	struct snapshot *draft = draft_new();

	draft->governor = arena_alloc(draft->arena, sizeof(*draft->governor));
	*draft->governor = (struct governor_status){
		.policy = "off",
		.reason = governor->has_been_on ? "it was turned off" : "it has not been turned on",
		.pid = getpid(),
		.dry_run = governor_settings(governor)->dry_run,
	};
	toggle_stats_fill_status(governor, draft->arena, draft->governor);
	if (governor->is_on)
		fill_status_while_on(governor, draft->arena, draft->governor);
	snapshot_release(governor->status);
	governor->status = draft;
	/* The daemon's snapshots always have a governor, and others only once it has been on. */
	if (governor->has_been_on || control_context(governor->control)->flags.owns_governor)
		snapshot_release(
			atomic_exchange(&governor->offered_status, snapshot_retain(draft)));
}

/* It logs one suspend and one resume a second at most, so that a busy gate cannot flood the log. */
void status_log_dry_run(struct governor *governor)
{
	const struct policy_decision *decision = &governor->policy.decision;
	int64_t now_ns = governor_now_ns(governor);

	if (now_ns < governor->next_dry_run_log_ns[decision->suspend])
		return;
	for_each_job(job, governor) {
		if (job->stage != JOB_ATTACHED)
			continue;
		governor->next_dry_run_log_ns[decision->suspend] = now_ns + DRY_RUN_LOG_GAP_NS;
		audit_event(control_audit(governor->control), EVENT_INFO, "dry-run",
			    job->leader.id.pid, "dry run: would %s %s: %s",
			    decision->suspend ? "suspend" : "resume", job->title.text,
			    reasons[decision->reason]);
	}
}

static struct governor_status *copy_status(const struct snapshot *published, struct arena *arena)
{
	struct governor_status *status = arena_alloc(arena, sizeof(*status));

	schema_copy(&governor_schema, arena, status, published->governor);
	return status;
}

struct governor_status *governor_status(const struct governor *governor, struct arena *arena)
{
	return copy_status(governor->status, arena);
}

/* This runs on the sampler, which shares nothing with the control thread but offered_status. */
static void fill_snapshot(struct source *source, struct snapshot *draft,
			  const struct sample_request *request)
{
	struct governor_source *self = CONTAINER_OF(source, struct governor_source, source);
	const struct snapshot *newer = atomic_exchange(&self->governor->offered_status, NULL);

	(void)request;
	if (newer) {
		snapshot_release(self->status);
		self->status = newer;
	}
	if (self->status)
		draft->governor = copy_status(self->status, draft->arena);
}

static void close_source(struct source *source)
{
	struct governor_source *self = CONTAINER_OF(source, struct governor_source, source);

	snapshot_release(self->status);
	free(self);
}

struct source *governor_source_open(struct governor *governor)
{
	struct governor_source *self = memory_alloc(1, sizeof(*self));

	*self = (struct governor_source){ { fill_snapshot, close_source }, .governor = governor };
	return &self->source;
}
