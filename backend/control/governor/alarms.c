#include "control/governor/alarms.h"

#include <inttypes.h>

#include "control/governor/decision_text.h"
#include "control/governor/job_list.h"
#include "control/governor/service_polling.h"
#include "qos/signal_name.h"

/* An alarm is raised after this long without a signal, or without an online process. */
#define ALARM_DELAY_NS (10 * NS_PER_S)
/* A look at a job's stack takes seconds, so a tracer that stays this long is there for good. */
#define LONG_TRACE_NS (60 * NS_PER_S)
/* A queue that parks after every request is stuck on and off, which is one alarm and not many. */
#define STUCK_ALARM_NS (60 * NS_PER_S)
#define NEVER_IDLE_NS (300 * NS_PER_S)

/* The most urgent is first. */
enum alarm_kind {
	ALARM_NONE,
	ALARM_BACKOFF,
	ALARM_STARVED,
	ALARM_REFUSED,
	ALARM_STAYS_TRACED,
	ALARM_OFTEN_TRACED,
	ALARM_OFTEN_SIGNALLED,
	ALARM_NO_ONLINE,
	ALARM_NO_SIGNAL,
	ALARM_UNREACHABLE,
	ALARM_QUEUE_STUCK,
	ALARM_NEVER_IDLE,
};

struct governor_alarm {
	enum alarm_kind kind;
	const char *text;
};

static enum alarm_kind find_job_alarm(const struct offline_job *job)
{
	int64_t now_ns = governor_now_ns(job->governor);

	if (job->is_starved)
		return ALARM_STARVED;
	if (!offline_job_should_be_governed(job))
		return ALARM_NONE;
	if (offline_job_is_backing_off(job))
		return ALARM_BACKOFF;
	if (job->refusal == REFUSAL_LASTING)
		return ALARM_REFUSED;
	if (job->refusal == REFUSAL_TRACED && now_ns - job->tracer_escapes.last_ns >= LONG_TRACE_NS)
		return ALARM_STAYS_TRACED;
	if (escapes_are_repeated(&job->tracer_escapes, now_ns))
		return ALARM_OFTEN_TRACED;
	return escapes_are_repeated(&job->signal_escapes, now_ns) ? ALARM_OFTEN_SIGNALLED
								  : ALARM_NONE;
}

static const char *format_job_alarm(const struct offline_job *job, enum alarm_kind kind,
				    struct arena *arena)
{
	const char *title = job->title.text;

	switch (kind) {
	case ALARM_BACKOFF:
	case ALARM_REFUSED:
		return arena_format(arena, "cannot govern %s: %s", title, job->pause_reason);
	case ALARM_STARVED:
		return arena_format(arena,
				    "%s ran for under 5 s in 5 min, so its collectives may time "
				    "out; raise --min-run",
				    title);
	case ALARM_STAYS_TRACED:
		return arena_format(arena,
				    "%s has been traced, and so ungoverned, for over 1 min: %s",
				    title, job->pause_reason);
	case ALARM_OFTEN_TRACED:
		return arena_format(
			arena,
			"%s keeps escaping by being traced, %" PRId64 " times now; stop "
			"the debugger or profiler that attaches to it, or requeue the job",
			title, job->tracer_escapes.count);
	case ALARM_OFTEN_SIGNALLED:
		return arena_format(arena,
				    "%s keeps escaping through %s, %" PRId64
				    " times now; stop what "
				    "sends that signal, or requeue the job",
				    title, signal_name_format(job->last_signal).text,
				    job->signal_escapes.count);
	default:
		return NULL;
	}
}

static const char *find_cause_of_misses(const struct governed_service *service)
{
	const struct policy *policy = &service->policy;
	bool is_blind = policy->decision.acting == POLICY_GAUGE &&
			policy_has_blind_gauge(policy, governor_now_ns(service->governor));

	if (policy->budget.misses_alone && is_blind)
		return "the SLO is missed even while offline work is suspended, as far as a page "
		       "that cannot show a prompt tells";
	if (policy->budget.misses_alone)
		return "the SLO is missed under full protection: not caused by offline work";
	for_each_job(job, service->governor) {
		if (!governed_service_uses(service, &job->gpus))
			continue;
		if (job->is_present && job->stage != JOB_ATTACHED)
			return "the SLO is missed while an offline job is not governed";
		if (job->stage == JOB_ATTACHED && !is_blind &&
		    (double)job->min_run_ns >
			    policy->config.allowed_misses * HOLD_MIN_RUN_PERIOD_NS)
			return "the SLO is missed under full protection, except for --min-run";
	}
	return "the SLO is missed, and offline work may have been on the GPU for part of those "
	       "requests";
}

/* The fallback service protects the others' GPUs too, though they know nothing of its signal. */
static bool has_had_signal(const struct governed_service *service)
{
	const struct governor *governor = service->governor;

	return governor_now_ns(governor) - service->signal_seen_ns < ALARM_DELAY_NS ||
	       service == governor->fallback || governor->fallback->policy.decision.acting;
}

static enum alarm_kind find_service_alarm(const struct governed_service *service)
{
	bool has_jobs = false;

	for_each_job(job, service->governor)
		has_jobs |= job->is_present && governed_service_uses(service, &job->gpus);
	if (service_polling_has_jobs(service) && !has_had_signal(service))
		return ALARM_NO_SIGNAL;
	if (has_jobs && service->policy.budget.is_unreachable &&
	    !governor_settings(service->governor)->dry_run)
		return ALARM_UNREACHABLE;
	if (!has_jobs || service->policy.decision.acting != POLICY_ACTIVITY)
		return ALARM_NONE;
	int64_t now_ns = governor_now_ns(service->governor);

	if (service->stuck_pid && now_ns - service->stuck_seen_ns < STUCK_ALARM_NS)
		return ALARM_QUEUE_STUCK;
	if (now_ns - service->busy_since_ns >= NEVER_IDLE_NS)
		return ALARM_NEVER_IDLE;
	return ALARM_NONE;
}

const char *alarms_format_service(const struct governed_service *service, struct arena *arena)
{
	switch (find_service_alarm(service)) {
	case ALARM_NO_SIGNAL:
		return arena_format(arena, "offline work runs unchecked; %s",
				    decision_text_no_signal(service, arena));
	case ALARM_UNREACHABLE:
		return find_cause_of_misses(service);
	case ALARM_QUEUE_STUCK:
		return arena_format(
			arena,
			"a queue of process %d has finished nothing for 5 s, so offline "
			"work runs beside it; `gputop-qos inspect %d` shows its packet",
			service->stuck_pid, service->stuck_pid);
	case ALARM_NEVER_IDLE:
		return "its queues have not been idle for 5 min, so offline work gets only its "
		       "minimum run; --latency and --slo let it share the busy time";
	default:
		return NULL;
	}
}

static struct governor_alarm find_node_alarm(const struct governor *governor)
{
	bool has_jobs = false;

	for_each_job(job, governor)
		has_jobs |= job->is_present;
	if (has_jobs && !governor->has_online &&
	    governor_now_ns(governor) - governor->online_seen_ns >= ALARM_DELAY_NS)
		return (struct governor_alarm){ ALARM_NO_ONLINE,
						"no GPU process is online, so nothing is "
						"protected; name the service with --online" };
	return (struct governor_alarm){ 0 };
}

/* *@raised is the kind that stood at the last call. @pid is 0 unless the alarm is about a job. */
static void log_if_new(struct governor *governor, struct governor_alarm alarm, pid_t pid,
		       unsigned *raised)
{
	if (alarm.kind && alarm.kind != *raised)
		audit_event(control_audit(governor->control), EVENT_WARNING, "governor-alarm", pid,
			    "governor: %s", alarm.text);
	*raised = alarm.kind;
}

const char *alarms_update(struct governor *governor, struct arena *arena)
{
	struct governor_alarm shown = find_node_alarm(governor);

	log_if_new(governor, shown, 0, &governor->alarm);
	for_each_service(service, governor) {
		struct governor_alarm alarm = { .kind = find_service_alarm(service) };

		if (alarm.kind)
			alarm.text = governed_service_label(
				service, alarms_format_service(service, arena), arena);
		log_if_new(governor, alarm, 0, &service->alarm);
		if (alarm.kind && (!shown.kind || alarm.kind < shown.kind))
			shown = alarm;
	}
	for_each_job(job, governor) {
		enum alarm_kind kind = find_job_alarm(job);
		struct governor_alarm alarm = { kind, format_job_alarm(job, kind, arena) };

		log_if_new(governor, alarm, job->leader.id.pid, &job->alarm);
		if (kind && (!shown.kind || kind < shown.kind))
			shown = alarm;
	}
	return shown.text;
}
