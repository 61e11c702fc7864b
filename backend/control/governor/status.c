#include "control/governor/status.h"

#include <stdlib.h>
#include <unistd.h>

#include "control/governor/alarms.h"
#include "control/governor/decision_text.h"
#include "control/governor/job_list.h"
#include "control/governor/toggle_stats.h"
#include "qos/text.h"
#include "qos/units.h"
#include "snapshot/schema.h"

#define DRY_RUN_LOG_GAP_NS NS_PER_S

struct governor_source {
	struct source source;
	struct governor *governor;
	const struct snapshot *status; /* the last one that the sampler picked up, or NULL */
};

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
		entry->held_ms = known_int(job->times.held_ns / NS_PER_MS);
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

static bool has_attached_job(const struct governed_service *service, bool must_be_held)
{
	for_each_job(job, service->governor)
		if (job->stage == JOB_ATTACHED && governed_service_uses(service, &job->gpus) &&
		    !(must_be_held && job->in_min_run))
			return true;
	return false;
}

static bool is_holding(const struct governed_service *service)
{
	return service->policy.decision.suspend && has_attached_job(service, true);
}

static const char *format_service_reason(const struct governed_service *service,
					 struct arena *arena)
{
	const struct policy_decision *decision = &service->policy.decision;

	if (service->is_off)
		return "the governor is off for it";
	if (!has_attached_job(service, false))
		return "no job on its GPUs is governed";
	if (decision->suspend && !is_holding(service))
		return "offline work is having its minimum run";
	return decision_text_full(service, arena);
}

/* Returns a number that is higher the more the service has to do with what the jobs are doing. */
static int rank_service(const struct governed_service *service)
{
	const struct policy_decision *decision = &service->policy.decision;

	if (service->is_off)
		return 0;
	if (!has_attached_job(service, false))
		return decision->acting ? 2 : 1;
	if (decision->suspend)
		return is_holding(service) ? 6 : 5;
	return decision->acting ? 4 : 3;
}

/* Returns the service whose decision stands for the node's. */
static const struct governed_service *find_leading_service(const struct governor *governor)
{
	const struct governed_service *leading = TAILQ_FIRST(&governor->services);

	for_each_service(service, governor)
		if (rank_service(service) > rank_service(leading))
			leading = service;
	return leading;
}

static void set_state(const struct governed_service *leading, struct arena *arena,
		      struct governor_status *status)
{
	if (!has_attached_job(leading, false)) {
		set_idle_state(leading->governor, status);
		return;
	}
	const char *reason = format_service_reason(leading, arena);

	status->kept_percent = held_time_kept_percent(&leading->governor->times);
	status->state = is_holding(leading) ? GOVERNOR_HOLDING : GOVERNOR_RUNNING;
	if (leading->policy.decision.reason == REASON_NO_SIGNAL)
		status->state = GOVERNOR_WAITING;
	status->reason = leading->policy.decision.suspend
				 ? governed_service_label(leading, reason, arena)
				 : reason;
}

/* The services without a source of their own all see the same requests, which count once. */
static struct opt_int count_in_flight(const struct governor *governor)
{
	struct opt_int total = { 0 };
	int64_t shared = 0;

	for_each_service(service, governor) {
		struct opt_int own = policy_in_flight(&service->policy, governor_now_ns(governor));

		total.known |= own.known;
		if (service->listed->has_own_source)
			total.value += own.value;
		else
			shared = MAX(shared, own.value);
	}
	total.value += shared;
	return total;
}

static const char *name_acting_policy(const struct governed_service *service)
{
	enum policy_kind acting = service->policy.decision.acting;

	return acting && !service->is_off ? enum_word(&policy_names, acting) : NULL;
}

static void list_services(const struct governor *governor, struct snapshot *draft)
{
	for_each_service(service, governor) {
		if (service == governor->fallback)
			continue;
		*ARENA_PUSH(draft->arena, draft->services, draft->service_count) = (struct service){
			.name = arena_text(draft->arena, service->listed->name),
			.policy = name_acting_policy(service),
			.holding = is_holding(service),
			.reason = format_service_reason(service, draft->arena),
			.alarm = alarms_format_service(service, draft->arena),
			.in_flight = policy_in_flight(&service->policy, governor_now_ns(governor)),
		};
	}
}

static void fill_status_while_on(struct governor *governor, struct snapshot *draft)
{
	const struct governed_service *leading = find_leading_service(governor);
	struct governor_status *status = draft->governor;

	status->policy = enum_word(&policy_names, governor->config.kind);
	status->acting = name_acting_policy(leading);
	status->in_flight = count_in_flight(governor);
	list_jobs(governor, draft->arena, status);
	set_state(leading, draft->arena, status);
	status->alarm = alarms_update(governor, draft->arena);
	list_services(governor, draft);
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
		fill_status_while_on(governor, draft);
	snapshot_release(governor->status);
	governor->status = draft;
	/* The daemon's snapshots always have a governor, and others only once it has been on. */
	if (governor->has_been_on || control_context(governor->control)->flags.owns_governor)
		snapshot_release(
			atomic_exchange(&governor->offered_status, snapshot_retain(draft)));
}

/* It logs one suspend and one resume a second at most, so that a busy gate cannot flood the log. */
void status_log_dry_run(struct offline_job *job)
{
	const struct governor *governor = job->governor;
	const struct governed_service *cause = service_list_find_needing(governor, &job->gpus);
	int64_t now_ns = governor_now_ns(governor);
	struct arena arena = { 0 };

	if (now_ns < job->next_dry_run_log_ns[job->asked_to_suspend])
		return;
	job->next_dry_run_log_ns[job->asked_to_suspend] = now_ns + DRY_RUN_LOG_GAP_NS;
	for_each_service(service, governor)
		if (governed_service_uses(service, &job->gpus) &&
		    (!cause || rank_service(service) > rank_service(cause)))
			cause = service;
	if (cause)
		audit_event(control_audit(governor->control), EVENT_INFO, "dry-run",
			    job->leader.id.pid, "dry run: would %s %s: %s",
			    job->asked_to_suspend ? "suspend" : "resume", job->title.text,
			    governed_service_label(cause, decision_text_brief(cause), &arena));
	arena_clear(&arena);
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

static void copy_services(const struct snapshot *published, struct snapshot *draft)
{
	static const struct service ungoverned;

	for_each(service, draft->services, draft->service_count) {
		const struct service *governed = snapshot_service(published, service->name);

		if (!governed)
			governed = &ungoverned;
		service->policy = governed->policy;
		service->holding = governed->holding;
		service->reason = arena_text(draft->arena, governed->reason);
		service->alarm = arena_text(draft->arena, governed->alarm);
		service->in_flight = governed->in_flight;
	}
}

void governor_describe_services(const struct governor *governor, struct snapshot *draft)
{
	copy_services(governor->status, draft);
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
	if (!self->status)
		return;
	draft->governor = copy_status(self->status, draft->arena);
	copy_services(self->status, draft);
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
