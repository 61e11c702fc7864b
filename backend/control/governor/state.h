/*
 * The state of the live governor, which only the files of this folder see. All of it belongs to the
 * control thread, except for the two atomic members.
 */
#ifndef CONTROL_GOVERNOR_STATE_H
#define CONTROL_GOVERNOR_STATE_H

#include <stdatomic.h>

#include "control/actions/control.h"
#include "control/governor/governor.h"
#include "control/governor/held_time.h"
#include "control/governor/policy.h"

#define TOGGLE_BUCKETS 10

/* How many suspends and resumes there were, and how long they took. See toggle_stats.h. */
struct toggle_stats {
	int64_t count, sum_ns, failures;
	int64_t buckets[TOGGLE_BUCKETS]; /* a histogram of durations, which is not cumulative */
	double recent_count, recent_sum_ns, recent_span_ns; /* in these, the past decays */
};

/* The counters as they stood at the last summary in the log. */
struct summary_baseline {
	int64_t time_ns, toggles, sum_ns;
	struct held_time times;
};

struct governor {
	struct control *control;
	struct loop *loop;
	bool is_on, has_been_on, has_raised_priority;
	bool starts_on; /* the settings ask for it to be on from the start */
	STAILQ_HEAD(, governor_watcher) watchers;

	const struct settings *settings; /* the program's, or those of the last reload */
	struct policy_config config;	 /* of a service without a section */
	/* The node's `governor` is off, but a section's is not. */
	bool protects_only_sections;

	TAILQ_HEAD(governed_services, governed_service) services;
	/*
	 * This one stands in for the service of a gate client that counts for none. That could be
	 * any of them, so it has the GPUs of all.
	 */
	struct governed_service *fallback;
	const struct snapshot *services_snapshot; /* a reference to the one that lists them */
	bool is_updating_services;		  /* their decisions are not carried out yet */
	LIST_HEAD(, governor_client) clients;

	/* When there last was an online process, and a new snapshot. */
	int64_t online_seen_ns, snapshot_seen_ns;
	struct loop_timer tick_timer; /* renews claims and publishes the status, while it is on */
	int64_t ticked_ns;

	TAILQ_HEAD(, offline_job) jobs;
	struct exclusions exclusions;
	bool awaits_exclusions; /* those of the last governor have not been restored yet */
	bool has_online;	/* the last snapshot had an online GPU process */

	struct held_time times; /* summed over all jobs */
	struct toggle_stats toggles;
	struct summary_baseline last_summary;
	unsigned alarm; /* the enum alarm_kind that is raised for the whole node */
	/* The published status, in an otherwise empty snapshot, which is immutable and counted. */
	const struct snapshot *status;

	/* A reference to a status that the sampler has not picked up yet, or NULL. */
	_Atomic(const struct snapshot *) offered_status;
	_Atomic uint64_t polled_sources; /* for the scrapers' threads: see service_polling.c */
};

static inline int64_t governor_now_ns(const struct governor *governor)
{
	return loop_now_ns(governor->loop);
}

static inline const struct settings *governor_settings(const struct governor *governor)
{
	return governor->settings;
}

#endif
