#include "control/governor/offline_job.h"

#include <stdlib.h>
#include <string.h>

#include "control/governor/job_list.h"
#include "control/governor/service_list.h"
#include "control/governor/status.h"
#include "control/governor/toggle_stats.h"
#include "control/governor/waiters.h"
#include "qos/text.h"
#include "qos/units.h"

/* A governor that is stopped or stuck renews nothing, and its jobs run again after this long. */
#define CLAIM_LIMIT_NS (5 * NS_PER_S)
#define RENEWAL_NS NS_PER_S
#define OPERATOR_PAUSE_NS (600 * NS_PER_S)
/* This is longer than schedulers usually give a job to write its checkpoint. */
#define SIGNALLED_PAUSE_NS (120 * NS_PER_S)
#define BRIEF_PAUSE_NS NS_PER_S
/* A plan only reads files, so it is made again this soon to see whether a refusal still holds. */
#define TRACED_RECHECK_NS NS_PER_S
#define REFUSED_RECHECK_NS (30 * NS_PER_S)
/*
 * Attaching preempts every GPU of the job, so it is tried less often where it is likely to be
 * undone again. The pause after a holder's lasting refusal doubles each time, up to 16 minutes.
 */
#define OFTEN_TRACED_PAUSE_NS (10 * NS_PER_S)
#define REFUSED_PAUSE_NS (60 * NS_PER_S)
#define REFUSED_MAX_DOUBLINGS 4
/*
 * A job is starved if, in half of PyTorch's default timeout for collective operations, it has run
 * for less than one such operation may need.
 */
#define STARVATION_SPAN_NS (300 * NS_PER_S)
#define STARVATION_MIN_RUN_NS (5 * NS_PER_S)

static struct audit *audit_of(const struct offline_job *job)
{
	return control_audit(job->governor->control);
}

static struct holders *holders_of(const struct offline_job *job)
{
	return control_holders(job->governor->control);
}

static bool is_needed_off_gpu(const struct offline_job *job)
{
	return service_list_find_needing(job->governor, &job->gpus) != NULL;
}

/*
 * Adds the time since the last call to the totals. Call it before `stage` or `suspended` changes.
 */
static void count_time(struct offline_job *job)
{
	int64_t now_ns = governor_now_ns(job->governor);

	if (job->stage == JOB_ATTACHED) {
		held_time_add(&job->times, now_ns - job->counted_until_ns, job->suspended);
		held_time_add(&job->governor->times, now_ns - job->counted_until_ns,
			      job->suspended);
	}
	job->counted_until_ns = now_ns;
}

static void set_stage(struct offline_job *job, enum job_stage stage)
{
	count_time(job);
	job->stage = stage;
	if (stage == JOB_DETACHED)
		job->suspended = job->in_min_run = job->is_starved = false;
	job_list_record_hold_state(job->governor);
}

void offline_job_detach(struct offline_job *job)
{
	if (job->stage == JOB_DETACHED || job->stage == JOB_LEAVING)
		return;
	if (job->stage == JOB_PLANNING)
		hold_plan_cancel(job->governor->control, job->plan_request);
	if (job->stage == JOB_PLANNING || governor_settings(job->governor)->dry_run) {
		set_stage(job, JOB_DETACHED);
		return;
	}
	set_stage(job, JOB_LEAVING);
	holders_of(job)->ops->drop(holders_of(job), job->claim);
}

void offline_job_pause(struct offline_job *job, enum job_pause pause, int64_t span_ns,
		       const char *reason)
{
	/* Only an operator can replace an operator's pause, and never one without an end. */
	if (job->pause == PAUSE_OPERATOR &&
	    (pause != PAUSE_OPERATOR || job->pause_end_ns == TIME_NEVER))
		return;
	job->pause = pause;
	if (pause != PAUSE_REFUSED)
		job->refusal = REFUSAL_NONE;
	job->pause_end_ns =
		span_ns == TIME_NEVER ? TIME_NEVER : governor_now_ns(job->governor) + span_ns;
	text_format(job->pause_reason, sizeof(job->pause_reason), "%s", reason);
	offline_job_detach(job);
}

static void pause_and_log(struct offline_job *job, enum job_pause pause, int64_t span_ns,
			  const char *reason)
{
	offline_job_pause(job, pause, span_ns, reason);
	audit_event(audit_of(job), pause == PAUSE_BACKOFF ? EVENT_ERROR : EVENT_WARNING,
		    "governor-paused", job->leader.id.pid,
		    "the governor leaves %s alone for %s: %s", job->title.text,
		    units_duration(span_ns).text, reason);
}

void offline_job_pause_for_operator(struct offline_job *job)
{
	const char *reason = "an operator resumed it";

	if (job->pause == PAUSE_OPERATOR)
		offline_job_pause(job, PAUSE_OPERATOR, OPERATOR_PAUSE_NS, reason);
	else
		pause_and_log(job, PAUSE_OPERATOR, OPERATOR_PAUSE_NS, reason);
}

/* Counts a strike against @job, and pauses it for as long as its back-off says. */
static void handle_failure(struct offline_job *job, const char *reason)
{
	int64_t pause_ns = backoff_fail(&job->backoff);

	job->governor->toggles.failures++;
	pause_and_log(job, job->backoff.strikes < BACKOFF_STRIKES ? PAUSE_BRIEF : PAUSE_BACKOFF,
		      pause_ns, reason);
}

static enum job_refusal classify_refusal(enum hold_cause cause)
{
	switch (cause) {
	case HOLD_TRACED:
	case HOLD_TRACER_CAME:
	case HOLD_TAKEN_OVER:
		return REFUSAL_TRACED;
	case HOLD_NO_MAIN_THREAD:
	case HOLD_SDMA_HAZARD:
	case HOLD_UNACQUIRED_GPU:
	case HOLD_SECONDARY_CONTEXT:
		return REFUSAL_LASTING;
	default:
		return REFUSAL_NONE;
	}
}

/* Returns the pause after a refusal that came from the holders, which had to attach to find it. */
static int64_t choose_pause_after_attach(struct offline_job *job, enum job_refusal refusal)
{
	int doublings = job->refusal_doublings;

	if (refusal == REFUSAL_TRACED)
		return escapes_are_repeated(&job->tracer_escapes, governor_now_ns(job->governor))
			       ? OFTEN_TRACED_PAUSE_NS
			       : TRACED_RECHECK_NS;
	job->refusal_doublings = MIN(doublings + 1, REFUSED_MAX_DOUBLINGS);
	return REFUSED_PAUSE_NS << doublings;
}

/* The job is the cause and not the GPU, so this is no strike. It is logged once, not at each try.
 */
static void handle_refusal(struct offline_job *job, enum job_refusal refusal, bool has_attached,
			   const char *reason)
{
	bool is_new = job->refusal != refusal, is_traced = refusal == REFUSAL_TRACED;
	int64_t recheck_ns = is_traced ? TRACED_RECHECK_NS : REFUSED_RECHECK_NS;

	if (job->pause == PAUSE_OPERATOR)
		return;
	if (is_new && is_traced)
		escapes_add(&job->tracer_escapes, governor_now_ns(job->governor));
	job->refusal = refusal;
	offline_job_pause(job, PAUSE_REFUSED,
			  has_attached ? choose_pause_after_attach(job, refusal) : recheck_ns,
			  reason);
	if (is_new)
		audit_event(audit_of(job), EVENT_WARNING, "governor-paused", job->leader.id.pid,
			    "the governor leaves %s alone%s: %s", job->title.text,
			    is_traced ? " while it is traced" : "", reason);
}

/* The claim was refused, failed or ended. The cause decides how long the job is left alone. */
static void handle_claim_end(struct offline_job *job, const struct holders_event *event)
{
	set_stage(job, JOB_DETACHED);
	switch (event->cause) {
	case HOLD_DROPPED:
		/* This empty pause ends at the next tick, which attaches again if needed. */
		if (job->governor->is_on && !job->pause)
			offline_job_pause(job, PAUSE_BRIEF, 0, "its claim is being replaced");
		break;
	case HOLD_RELEASED:
		offline_job_pause_for_operator(job);
		break;
	case HOLD_JOB_SIGNALLED:
		escapes_add(&job->signal_escapes, governor_now_ns(job->governor));
		job->last_signal = event->detail;
		pause_and_log(job, PAUSE_SIGNALLED, SIGNALLED_PAUSE_NS, event->message);
		break;
	case HOLD_DEADLINE:
		handle_failure(job, "its claim lapsed, since the governor or the driver stalled");
		break;
	case HOLD_JOB_ENDED:
	case HOLD_NO_PROCESS:
	case HOLD_NO_QUEUES:
	case HOLD_RUNTIME_STOPPED:
	case HOLD_DESTROY_BLOCKED:
		offline_job_pause(job, PAUSE_BRIEF, BRIEF_PAUSE_NS, event->message);
		break;
	default:
		if (classify_refusal(event->cause))
			handle_refusal(job, classify_refusal(event->cause), true, event->message);
		else
			handle_failure(job, event->message);
	}
}

/* Feeds a toggle's duration to the statistics, the job's back-off and its services' policies. */
static void count_toggle(struct offline_job *job, const struct holders_event *event)
{
	int64_t pause_ns = backoff_toggle(&job->backoff, event->driver_ns);
	struct policy_event cost = { POLICY_TOGGLED, .stall_ns = event->driver_ns };
	char reason[96];

	toggle_stats_add(&job->governor->toggles,
			 event->took_ns ? event->took_ns : event->driver_ns);
	if (pause_ns) {
		job->governor->toggles.failures++;
		pause_and_log(job, PAUSE_BACKOFF, pause_ns,
			      text_format(reason, sizeof(reason),
					  "its toggles keep stalling the GPU, the last for %s",
					  units_duration(event->driver_ns).text));
	}
	for_each_service(service, job->governor)
		if (governed_service_uses(service, &job->gpus))
			governor_feed(service, &cost, governor_now_ns(job->governor));
}

static void log_governing(struct offline_job *job, const char *verb)
{
	job->starvation_baseline = job->times;
	audit_event(audit_of(job), EVENT_INFO, "governed", job->leader.id.pid,
		    "%s %s, which runs for at least %s in every 30 s", verb, job->title.text,
		    units_duration(job->min_run_ns).text);
}

/* The holders have placed the claim, or report its new state. */
static void handle_claim_state(struct offline_job *job, const struct holders_event *event)
{
	if (job->stage == JOB_LEAVING)
		return;
	count_time(job);
	job->suspended = event->suspended;
	job->in_min_run = event->in_min_run;
	job->is_confirmed = (event->suspended || event->in_min_run) == job->asked_to_suspend;
	set_stage(job, JOB_ATTACHED);
	/* Attaching is often slow, so its time does not count as that of a toggle. */
	if (event->type == HOLDERS_PLACED) {
		job->refusal = REFUSAL_NONE;
		job->renewed_ns = governor_now_ns(job->governor);
		log_governing(job, "governing");
		offline_job_apply_decision(job);
	} else if (event->driver_ns) {
		count_toggle(job, event);
	}
}

static void handle_holders_event(void *context, const struct holders_event *event)
{
	struct offline_job *job = context;

	if (event->type == HOLDERS_PLACED || event->type == HOLDERS_CHANGED)
		handle_claim_state(job, event);
	else
		handle_claim_end(job, event);
	waiters_reply_if_known(job->governor);
}

static void place_claim(struct offline_job *job)
{
	struct holders_request request = {
		.processes = job->plan.processes,
		.count = job->plan.count,
		.terms = {
			.kind = HOLD_KIND_GOVERNOR,
			.limit_ns = CLAIM_LIMIT_NS,
			.min_run_ns = job->min_run_ns,
			.grace = (uint8_t)governor_settings(job->governor)->grace,
			.release_signals = governor_settings(job->governor)->release_signals,
		},
		.running = !job->asked_to_suspend,
		.notify = handle_holders_event,
		.context = job,
	};

	memcpy(request.terms.who, audit_of(job)->who, sizeof(request.terms.who));
	job->is_confirmed = false;
	set_stage(job, JOB_ATTACHING);
	job->claim = holders_of(job)->ops->place(holders_of(job), &request);
}

/* The policy's decision is read only now, since it may have changed while the plan was made. */
static void start_governing(struct offline_job *job, const struct hold_plan *plan)
{
	const struct settings *settings = governor_settings(job->governor);

	/* A plan would have seen a tracer, but some lasting refusals show only to a holder. */
	if (job->refusal == REFUSAL_TRACED || settings->dry_run)
		job->refusal = REFUSAL_NONE;
	job->plan = *plan;
	job->min_run_ns =
		policy_config_min_run_ns(settings, plan->has_several_ranks, plan->may_stall_peers);
	job->grace = settings->grace;
	job->release_signals = settings->release_signals;
	job->asked_to_suspend = is_needed_off_gpu(job);
	if (!settings->dry_run) {
		place_claim(job);
		return;
	}
	set_stage(job, JOB_ATTACHED);
	job->suspended = job->asked_to_suspend;
	log_governing(job, "dry run: would govern");
}

/* Gets the planner's result. A job that has ended since the snapshot is not a failure. */
static void handle_plan(void *context, const struct hold_plan_result *result)
{
	struct offline_job *job = context;

	job->stage = JOB_DETACHED;
	if (result->is_allowed)
		start_governing(job, &result->plan);
	else if (result->is_target_gone)
		offline_job_pause(job, PAUSE_BRIEF, BRIEF_PAUSE_NS, result->error.text);
	else if (classify_refusal(result->cause))
		handle_refusal(job, classify_refusal(result->cause), false, result->error.text);
	else
		handle_failure(job, result->error.text);
	waiters_reply_if_known(job->governor);
}

void offline_job_attach(struct offline_job *job)
{
	struct action action = { .kind = ACTION_SUSPEND, .target = job->leader.id };

	job->stage = JOB_PLANNING;
	job->plan_request = hold_plan_request(job->governor->control, &action, handle_plan, job);
}

void offline_job_free(struct offline_job *job)
{
	if (job->stage == JOB_PLANNING)
		hold_plan_cancel(job->governor->control, job->plan_request);
	if (offline_job_has_claim(job) && !governor_settings(job->governor)->dry_run)
		holders_of(job)->ops->leave(holders_of(job), job->claim);
	free(job);
}

void offline_job_apply_decision(struct offline_job *job)
{
	bool suspend = is_needed_off_gpu(job);

	if (job->stage != JOB_ATTACHED || job->asked_to_suspend == suspend)
		return;
	job->asked_to_suspend = suspend;
	job->is_confirmed = false;
	if (governor_settings(job->governor)->dry_run) {
		count_time(job);
		job->suspended = suspend;
		status_log_dry_run(job);
	} else {
		holders_of(job)->ops->toggle(holders_of(job), job->claim, suspend);
	}
}

/* Only a job with several ranks or with RDMA peers has collectives that can time out. */
static void check_starvation(struct offline_job *job)
{
	int64_t span_ns = job->times.governed_ns - job->starvation_baseline.governed_ns;
	int64_t run_ns = span_ns - (job->times.held_ns - job->starvation_baseline.held_ns);

	if (run_ns >= STARVATION_MIN_RUN_NS) {
		job->is_starved = false;
		job->starvation_baseline = job->times;
	} else if (span_ns >= STARVATION_SPAN_NS) {
		job->is_starved = job->plan.has_several_ranks || job->plan.may_stall_peers;
	}
}

void offline_job_tick(struct offline_job *job, bool renews)
{
	count_time(job);
	if (job->stage != JOB_ATTACHED || governor_settings(job->governor)->dry_run)
		return;
	check_starvation(job);
	if (!renews || job->counted_until_ns - job->renewed_ns < RENEWAL_NS)
		return;
	job->renewed_ns = job->counted_until_ns;
	holders_of(job)->ops->renew(holders_of(job), job->claim);
}
