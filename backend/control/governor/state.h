/* What the live governor's files share. But for the last group, it belongs to the loop. */
#ifndef CONTROL_GOVERNOR_STATE_H
#define CONTROL_GOVERNOR_STATE_H

#include "control/actions/control.h"
#include "control/governor/governor.h"
#include "control/governor/held_time.h"
#include "control/governor/policy.h"

#define TOGGLE_BUCKETS 10

struct toggle_stats {
	int64_t count, sum_ns, failures;
	int64_t buckets[TOGGLE_BUCKETS]; /* each toggle is in one at most */
	double recent_count, recent_sum_ns, recent_span_ns;
};

/* The counters as they stood at the last summary in the log. */
struct summary_baseline {
	int64_t time_ns, toggles, sum_ns;
	struct held_time meter;
};

struct governor {
	struct control *control;
	struct loop *loop;
	bool is_on, starts_on;
	STAILQ_HEAD(, governor_watcher) watchers;

	struct policy policy;
	char *gauge_names[POLICY_MAX_GAUGES];
	int64_t signal_seen_ns, online_seen_ns, snapshot_seen_ns;
	struct loop_timer decision_timer, tick_timer;
	int64_t ticked_ns;

	TAILQ_HEAD(, offline_job) jobs;
	bool has_online;
	TAILQ_HEAD(, governor_waiter) waiters;
	struct loop_timer waiter_timer;

	struct held_time meter;
	struct toggle_stats toggles;
	struct summary_baseline mark;
	int64_t next_dry_run_log_ns[2]; /* when a dry run may next tell of a resume, and a suspend
					 */
	unsigned alarm;			/* the kind that was last raised */

	_Atomic int64_t scrape_interval_ns;
	bool has_been_on;
	const struct snapshot *status;
	_Atomic(const struct snapshot *) offered_status;
};

static inline int64_t governor_now_ns(const struct governor *governor)
{
	return loop_now_ns(governor->loop);
}

static inline const struct settings *governor_settings(const struct governor *governor)
{
	return control_context(governor->control)->settings;
}

/* Runs the policy on @event and, while the governor is on, carries out its decision. */
void governor_feed(struct governor *governor, const struct policy_event *event, int64_t now_ns);

#endif
