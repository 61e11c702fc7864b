#include "control/governor/offline_job.h"

#include <string.h>

#include "control/governor/job_list.h"
#include "control/governor/toggle_stats.h"
#include "control/governor/waiters.h"
#include "qos/text.h"
#include "qos/units.h"

/* A governor that is stopped or wedged renews nothing, and its jobs run again after this long. */
#define LIMIT_NS (5 * NS_PER_S)
#define RENEWAL_NS NS_PER_S
#define OPERATOR_PAUSE_NS (600 * NS_PER_S)
/* Longer than schedulers usually give a job to write its checkpoint. */
#define SIGNALLED_PAUSE_NS (120 * NS_PER_S)
#define BRIEF_PAUSE_NS NS_PER_S
/* Half of PyTorch's default time-out, and the running time that a collective may need. */
#define WATCH_NS (300 * NS_PER_S)
#define WATCH_LEAST_RUN_NS (5 * NS_PER_S)

static struct journal *journal_of(const struct ward *ward)
{
	return &ward->governor->control->journal;
}

static struct holders *holders_of(const struct ward *ward)
{
	return ward->governor->control->holders;
}

static void meter(struct ward *ward)
{
	int64_t now_ns = governor_now_ns(ward->governor);

	if (ward->stage == WARD_ATTACHED) {
		meter_add(&ward->meter, now_ns - ward->metered_ns, ward->suspended);
		meter_add(&ward->governor->meter, now_ns - ward->metered_ns, ward->suspended);
	}
	ward->metered_ns = now_ns;
}

static void enter(struct ward *ward, enum ward_stage stage)
{
	meter(ward);
	ward->stage = stage;
	if (stage == WARD_FREE)
		ward->suspended = ward->resting = ward->is_starved = false;
	wards_record_spans(ward->governor);
}

void ward_detach(struct ward *ward)
{
	if (ward->stage == WARD_FREE || ward->stage == WARD_LEAVING)
		return;
	if (ward->governor->settings->dry_run) {
		enter(ward, WARD_FREE);
		return;
	}
	enter(ward, WARD_LEAVING);
	holders_of(ward)->ops->drop(holders_of(ward), ward->claim);
}

void ward_pause(struct ward *ward, enum ward_pause pause, int64_t span_ns, const char *reason)
{
	/* The operator's word outlasts whatever else befalls the claim. */
	if (ward->pause == PAUSE_OPERATOR &&
	    (pause != PAUSE_OPERATOR || ward->pause_end_ns == TIME_NEVER))
		return;
	ward->pause = pause;
	ward->pause_end_ns =
		span_ns == TIME_NEVER ? TIME_NEVER : governor_now_ns(ward->governor) + span_ns;
	text_format(ward->pause_reason, sizeof(ward->pause_reason), "%s", reason);
	ward_detach(ward);
}

static void step_aside(struct ward *ward, enum ward_pause pause, int64_t span_ns,
		       const char *reason)
{
	ward_pause(ward, pause, span_ns, reason);
	journal_note(journal_of(ward), pause == PAUSE_BACKOFF ? EVENT_ERROR : EVENT_WARNING,
		     "governor-paused", ward->leader.id.pid,
		     "the governor leaves %s alone for %s: %s", ward->title.text,
		     units_duration(span_ns).text, reason);
}

void ward_yield(struct ward *ward)
{
	const char *reason = "an operator resumed it";

	if (ward->pause == PAUSE_OPERATOR)
		ward_pause(ward, PAUSE_OPERATOR, OPERATOR_PAUSE_NS, reason);
	else
		step_aside(ward, PAUSE_OPERATOR, OPERATOR_PAUSE_NS, reason);
}

static void fail(struct ward *ward, const char *reason)
{
	int64_t pause_ns = backoff_fail(&ward->backoff);

	ward->governor->toggles.failures++;
	step_aside(ward, ward->backoff.strikes < BACKOFF_STRIKES ? PAUSE_BRIEF : PAUSE_BACKOFF,
		   pause_ns, reason);
}

static void take_end(struct ward *ward, const struct holders_event *event)
{
	enter(ward, WARD_FREE);
	switch (event->cause) {
	case HOLD_DROPPED:
		/* So that a new claim follows at the next tick, if one is due. */
		if (ward->governor->is_on && !ward->pause)
			ward_pause(ward, PAUSE_BRIEF, 0, "its claim is being replaced");
		break;
	case HOLD_RELEASED:
		ward_yield(ward);
		break;
	case HOLD_JOB_SIGNALLED:
		step_aside(ward, PAUSE_SIGNALLED, SIGNALLED_PAUSE_NS, event->message);
		break;
	case HOLD_DEADLINE:
		fail(ward, "its claim lapsed, since the governor or the driver stalled");
		break;
	case HOLD_JOB_ENDED:
	case HOLD_NO_PROCESS:
	case HOLD_NO_QUEUES:
	case HOLD_RUNTIME_STOPPED:
	case HOLD_DESTROY_BLOCKED:
		ward_pause(ward, PAUSE_BRIEF, BRIEF_PAUSE_NS, event->message);
		break;
	default:
		fail(ward, event->message);
	}
}

static void take_toggle(struct ward *ward, const struct holders_event *event)
{
	int64_t pause_ns = backoff_toggle(&ward->backoff, event->driver_ns);
	struct policy_event cost = { POLICY_TOGGLED, .stall_ns = event->driver_ns };
	char reason[96];

	tally_toggle(&ward->governor->toggles, event->took_ns ? event->took_ns : event->driver_ns);
	if (pause_ns) {
		ward->governor->toggles.failures++;
		step_aside(ward, PAUSE_BACKOFF, pause_ns,
			   text_format(reason, sizeof(reason),
				       "its toggles keep stalling the GPU, the last for %s",
				       units_duration(event->driver_ns).text));
	}
	governor_feed(ward->governor, &cost, governor_now_ns(ward->governor));
}

static void announce(struct ward *ward, const char *verb)
{
	ward->watch = ward->meter;
	journal_note(journal_of(ward), EVENT_INFO, "governed", ward->leader.id.pid,
		     "%s %s, which runs for at least %s in every 30 s", verb, ward->title.text,
		     units_duration(ward->min_run_ns).text);
}

static void take_standing(struct ward *ward, const struct holders_event *event)
{
	if (ward->stage == WARD_LEAVING)
		return;
	meter(ward);
	ward->suspended = event->suspended;
	ward->resting = event->resting;
	ward->is_answered = (event->suspended || event->resting) == ward->asked_to_suspend;
	enter(ward, WARD_ATTACHED);
	/* Attaching is often slow, and says nothing of the toggles. */
	if (event->type == HOLDERS_PLACED) {
		ward->renewed_ns = governor_now_ns(ward->governor);
		announce(ward, "governing");
		ward_obey(ward);
	} else if (event->driver_ns) {
		take_toggle(ward, event);
	}
}

static void notify(void *context, const struct holders_event *event)
{
	struct ward *ward = context;

	if (event->type == HOLDERS_PLACED || event->type == HOLDERS_CHANGED)
		take_standing(ward, event);
	else
		take_end(ward, event);
	waiters_settle(ward->governor);
}

static void place(struct ward *ward)
{
	struct holders_request request = {
		.processes = ward->plan.processes,
		.count = ward->plan.count,
		.terms = {
			.kind = HOLD_KIND_GOVERNOR,
			.limit_ns = LIMIT_NS,
			.min_run_ns = ward->min_run_ns,
			.grace = (uint8_t)ward->governor->settings->grace,
		},
		.running = !ward->asked_to_suspend,
		.notify = notify,
		.context = ward,
	};

	memcpy(request.terms.who, journal_of(ward)->who, sizeof(request.terms.who));
	ward->is_answered = false;
	enter(ward, WARD_ATTACHING);
	ward->claim = holders_of(ward)->ops->place(holders_of(ward), &request);
}

void ward_attach(struct ward *ward, const struct process *job)
{
	struct governor *governor = ward->governor;
	struct action action = { .kind = ACTION_SUSPEND, .target = job->id };
	struct error error;

	/* The snapshot may be older than the job's end. */
	if (!plan_find(governor->control, job->id, &error)) {
		ward_pause(ward, PAUSE_BRIEF, BRIEF_PAUSE_NS, error.text);
		return;
	}
	if (!plan_hold(governor->control, &action, &ward->plan, &error)) {
		fail(ward, error.text);
		return;
	}
	ward->min_run_ns =
		terms_min_run_ns(governor->settings, ward->plan.count, ward->plan.may_stall_peers);
	ward->asked_to_suspend = governor->policy.decision.suspend;
	if (!governor->settings->dry_run) {
		place(ward);
		return;
	}
	enter(ward, WARD_ATTACHED);
	ward->suspended = ward->asked_to_suspend;
	announce(ward, "dry run: would govern");
}

void ward_obey(struct ward *ward)
{
	bool suspend = ward->governor->policy.decision.suspend;

	if (ward->stage != WARD_ATTACHED || ward->asked_to_suspend == suspend)
		return;
	ward->asked_to_suspend = suspend;
	ward->is_answered = false;
	if (ward->governor->settings->dry_run) {
		meter(ward);
		ward->suspended = suspend;
	} else {
		holders_of(ward)->ops->toggle(holders_of(ward), ward->claim, suspend);
	}
}

static void watch_collectives(struct ward *ward)
{
	int64_t span_ns = ward->meter.governed_ns - ward->watch.governed_ns;
	int64_t run_ns = span_ns - (ward->meter.held_ns - ward->watch.held_ns);

	if (run_ns >= WATCH_LEAST_RUN_NS) {
		ward->is_starved = false;
		ward->watch = ward->meter;
	} else if (span_ns >= WATCH_NS) {
		ward->is_starved = ward->plan.count > 1 || ward->plan.may_stall_peers;
	}
}

void ward_tend(struct ward *ward, bool renews)
{
	meter(ward);
	if (ward->stage != WARD_ATTACHED || ward->governor->settings->dry_run)
		return;
	watch_collectives(ward);
	if (!renews || ward->metered_ns - ward->renewed_ns < RENEWAL_NS)
		return;
	ward->renewed_ns = ward->metered_ns;
	holders_of(ward)->ops->renew(holders_of(ward), ward->claim);
}
