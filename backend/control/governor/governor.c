#include "control/governor/governor.h"

#include <stdlib.h>

#include "control/governor/job_list.h"
#include "control/governor/status.h"
#include "control/governor/toggle_stats.h"
#include "control/governor/waiters.h"
#include "qos/text.h"

#define TICK_NS (100 * NS_PER_MS)
#define ASSUMED_TOGGLE_NS NS_PER_MS
/* Without snapshots it would not see a job turn online. */
#define SNAPSHOT_PATIENCE_NS (30 * NS_PER_S)

static void carry_out(struct governor *governor)
{
	for_each_ward(ward, governor) ward_obey(ward);
	wards_record_spans(governor);
	if (governor->settings->dry_run)
		report_rehearsal(governor);
}

static void set_scrape_interval(struct governor *governor)
{
	enum policy_kind acting = governor->policy.decision.acting;
	bool needs_scrapes = governor->is_on && governor->policy.terms.kind != POLICY_DUTY &&
			     acting != POLICY_GATE && acting != POLICY_PACE;

	governor->scrape_interval_ns = needs_scrapes ? GAUGE_INTERVAL_NS : TIME_NEVER;
}

void governor_feed(struct governor *governor, const struct policy_event *event, int64_t now_ns)
{
	struct decision before = governor->policy.decision;
	struct decision decision = policy_step(&governor->policy, event, now_ns);

	if (!governor->is_on)
		return;
	if (decision.suspend != before.suspend)
		carry_out(governor);
	if (decision.acting != before.acting)
		set_scrape_interval(governor);
	if (decision.acting || before.acting)
		governor->signal_seen_ns = now_ns;
	/* A tick that comes early does no harm, and most events only put it off. */
	if (!governor->decision_timer.armed || decision.next_ns < governor->decision_timer.due_ns)
		loop_arm(governor->control->loop, &governor->decision_timer, decision.next_ns);
}

static void decide(void *governor)
{
	governor_feed(governor, &(struct policy_event){ .type = POLICY_TICK },
		      governor_now_ns(governor));
}

static void tick(void *context)
{
	struct governor *governor = context;
	int64_t now_ns = governor_now_ns(governor), span_ns = now_ns - governor->ticked_ns;
	bool is_informed = now_ns - governor->snapshot_seen_ns <
			   SNAPSHOT_PATIENCE_NS + governor->settings->refresh_ns;

	decide(governor);
	for_each_ward(ward, governor)
	{
		ward_tend(ward, is_informed);
		meter_fade(&ward->meter, span_ns);
	}
	if (wards_end_pauses(governor) && is_informed)
		wards_review(governor);
	if (governor->has_online)
		governor->online_seen_ns = now_ns;
	tally_fade(governor, span_ns);
	tally_summarize(governor, false);
	report_publish(governor);
	governor->ticked_ns = now_ns;
	loop_arm(governor->control->loop, &governor->tick_timer, now_ns + TICK_NS);
}

static void stop_watchers(struct governor *governor, const struct governor_watcher *end)
{
	for (struct governor_watcher *each = governor->watchers; each != end; each = each->next)
		if (each->stopped)
			each->stopped(each->context);
}

static bool start_watchers(struct governor *governor, struct error *error)
{
	for (struct governor_watcher *each = governor->watchers; each; each = each->next) {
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

	if (!(governor->settings->dry_run || plan_check_caller(governor->control, error)) ||
	    !start_watchers(governor, error))
		return false;
	governor->is_on = true;
	governor->ticked_ns = governor->mark.time_ns = now_ns;
	governor->signal_seen_ns = governor->online_seen_ns = now_ns;
	governor->alarm = 0;
	governor->policy.budget = (struct budget){ 0 };
	governor->policy.duty = (struct duty){ 0 };
	decide(governor);
	set_scrape_interval(governor);
	loop_arm(governor->control->loop, &governor->tick_timer, now_ns + TICK_NS);
	return true;
}

static void wind_down(struct governor *governor)
{
	for_each_ward(ward, governor) ward_tend(ward, false);
	tally_summarize(governor, true);
	governor->is_on = false;
	set_scrape_interval(governor);
	loop_arm(governor->control->loop, &governor->tick_timer, TIME_NEVER);
	loop_arm(governor->control->loop, &governor->decision_timer, TIME_NEVER);
}

static void take_back(struct ward *ward)
{
	ward->pause = PAUSE_NONE;
	ward->backoff = (struct backoff){ 0 };
}

static bool steer_all(struct governor *governor, bool on, struct error *error)
{
	if (on && !governor->is_on && !turn_on(governor, error))
		return false;
	if (!on && governor->is_on) {
		wind_down(governor);
		wards_review(governor);
		waiters_settle(governor);
		stop_watchers(governor, NULL);
	}
	for_each_ward(ward, governor) take_back(ward);
	return true;
}

static struct ward *steer_job(struct governor *governor, bool on, pid_t pid, const char *who,
			      struct error *error)
{
	const struct process *process = snapshot_process(governor->control->snapshot, pid);
	struct ward *ward = process ? wards_find(governor, process) : NULL;
	char reason[96];

	if (!governor->is_on || !ward) {
		error_set(error, STATUS_REFUSED,
			  governor->is_on
				  ? "process %d is no offline GPU job; `governor status` lists them"
				  : "the governor is off, for %d too; run `governor on` first",
			  pid);
		return NULL;
	}
	if (on)
		take_back(ward);
	else
		ward_pause(
			ward, PAUSE_OPERATOR, TIME_NEVER,
			text_format(reason, sizeof(reason), "%s turned it off for this job", who));
	return ward;
}

bool governor_steer(struct governor *governor, bool on, pid_t pid, const char *who,
		    struct error *error)
{
	struct ward *ward = pid ? steer_job(governor, on, pid, who, error) : NULL;

	if (pid ? !ward : !steer_all(governor, on, error))
		return false;
	journal_note(&governor->control->journal, EVENT_INFO, on ? "governor-on" : "governor-off",
		     pid, "%s turned the governor %s%s%s", who, on ? "on" : "off",
		     ward ? " for " : "", ward ? ward->title.text : "");
	wards_review(governor);
	report_publish(governor);
	if (on)
		governor->has_been_on = true;
	return true;
}

void governor_note_resume(struct governor *governor, pid_t pid)
{
	const struct process *process = snapshot_process(governor->control->snapshot, pid);
	const struct ward *named = process ? wards_find(governor, process) : NULL;

	for_each_ward(ward, governor)
	{
		/* One that is attached hears of it from its holders. */
		if ((!pid || ward == named) && ward->is_present && !ward->obstacle &&
		    ward->stage != WARD_ATTACHED)
			ward_yield(ward);
	}
}

bool governor_is_on(const struct governor *governor)
{
	return governor->is_on;
}

static void steer_by_key(struct governor *governor, bool on)
{
	struct journal *journal = &governor->control->journal;
	struct error error;

	if (!governor_steer(governor, on, 0, journal->who, &error))
		journal_fail(journal, "start the governor", 0, &error);
}

static void act_on(void *governor)
{
	steer_by_key(governor, true);
}

static void act_off(void *governor)
{
	steer_by_key(governor, false);
}

void governor_act(struct governor *governor, const struct action *action)
{
	loop_post(governor->control->loop, action->kind == ACTION_GOVERNOR_ON ? act_on : act_off,
		  governor);
}

void governor_watch(struct governor *governor, struct governor_watcher *watcher)
{
	struct governor_watcher **link = &governor->watchers;

	while (*link)
		link = &(*link)->next;
	*link = watcher;
	watcher->next = NULL;
}

/* A console is of use without its governor, so there a refusal is only an event. */
bool governor_start(struct governor *governor, struct error *error)
{
	enum monitor_mode mode = governor->control->context->mode;

	if (governor->starts_on && mode == MONITOR_CONSOLE)
		steer_by_key(governor, true);
	return !governor->starts_on || mode != MONITOR_SERVE ||
	       governor_steer(governor, true, 0, governor->control->journal.who, error);
}

static bool read_terms(const struct source_context *context, struct policy_terms *terms,
		       struct error *error)
{
	const struct settings *settings = context->settings;
	bool can_act = !settings->readonly && !settings->root;

	*terms = (struct policy_terms){ .toggle_ns = ASSUMED_TOGGLE_NS };
	if (context->mode == MONITOR_SERVE && (can_act || settings->dry_run))
		terms->kind = POLICY_AUTO;
	return (!settings->governor || terms_parse_kind(settings->governor, &terms->kind, error)) &&
	       terms_read(settings, terms, error);
}

struct governor *governor_open(struct control *control, struct error *error)
{
	struct policy_terms terms;

	if (!read_terms(control->context, &terms, error))
		return NULL;
	struct governor *governor = memory_alloc(1, sizeof(*governor));

	governor->control = control;
	governor->settings = control->context->settings;
	governor->starts_on = terms.kind != POLICY_OFF;
	governor->decision_timer = (struct loop_timer){ .handle = decide, .context = governor };
	governor->tick_timer = (struct loop_timer){ .handle = tick, .context = governor };
	if (terms.kind == POLICY_OFF)
		terms.kind = POLICY_AUTO;
	policy_init(&governor->policy, &terms);
	pthread_mutex_init(&governor->lock, NULL);
	waiters_init(governor);
	set_scrape_interval(governor);
	report_publish(governor);
	return governor;
}

void governor_close(struct governor *governor)
{
	/* The watchers' owners may be gone, and what is still posted points at us. */
	governor->watchers = NULL;
	loop_flush(governor->control->loop);
	if (governor->is_on)
		wind_down(governor);
	wards_forget_all(governor);
	loop_arm(governor->control->loop, &governor->waiter_timer, TIME_NEVER);
	for_each(name, governor->gauge_names, POLICY_MAX_GAUGES)
		free(*name);
	arena_clear(&governor->arena);
	pthread_mutex_destroy(&governor->lock);
	free(governor);
}
