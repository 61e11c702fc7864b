/*
 * Decides whether offline work should be suspended now. It picks the best policy for which there is
 * a signal, asks that policy, and limits how often jobs are toggled (suspended or resumed). It is a
 * pure function of state, event and time, so the live governor and the simulator both run it.
 * docs/governor.md gives the rules.
 */
#ifndef CONTROL_GOVERNOR_POLICY_H
#define CONTROL_GOVERNOR_POLICY_H

#include "control/governor/miss_budget.h"
#include "control/governor/policy_activity.h"
#include "control/governor/policy_duty.h"
#include "control/governor/policy_exposure.h"
#include "control/governor/policy_gate.h"
#include "control/governor/policy_gauge.h"

/* Scrapes of any further servers are ignored. */
#define POLICY_MAX_GAUGES 64
/* Each gate client has its own pace, so that one worker's tokens cannot hide another's stall. */
#define POLICY_MAX_CLIENTS 64

/* Why the decision is what it is. The order matters: of several servers, the last reason wins. */
enum policy_reason {
	/* With these reasons, offline work runs. */
	REASON_NO_SIGNAL,
	REASON_IDLE,
	REASON_QUEUES_IDLE,
	REASON_GAUGE_STUCK,
	REASON_ON_PACE,
	REASON_SLICE,
	/* With these, from REASON_IN_FLIGHT on, it is suspended. */
	REASON_IN_FLIGHT,
	REASON_QUEUES_BUSY,
	REASON_PAGE_SILENT,
	REASON_FIRST_TOKEN,
	REASON_NO_TOKENS,
	REASON_LATE,
	REASON_BUDGET,
	REASON_BETWEEN_SLICES,
	REASON_LINGER,
	REASON_TOGGLE_LIMIT,
	REASON_LOST_WHILE_BUSY,
	REASON_COUNT
};

struct policy_decision {
	bool suspend;
	enum policy_reason reason;
	enum policy_kind acting; /* POLICY_OFF without a signal */
	int64_t next_ns;	 /* when POLICY_TICK is due, or TIME_NEVER */
};

/* The comments name the members of struct policy_event that each type uses. */
enum policy_event_type {
	POLICY_TICK,
	POLICY_GATE_OPENED,
	POLICY_GATE_CLOSED,
	POLICY_REQUEST, /* request, step, client */
	POLICY_SCRAPE,	/* gauge, counts */
	POLICY_LATENCY, /* counted, worst_ratio, began_ns */
	POLICY_QUEUES,	/* queues */
	POLICY_TOGGLED, /* stall_ns */
};

struct policy_event {
	enum policy_event_type type;
	const struct request_progress *request;
	enum request_step step;
	size_t client; /* below POLICY_MAX_CLIENTS, and the same for all steps of a request */
	size_t gauge;  /* below POLICY_MAX_GAUGES */
	struct scrape_counts counts;
	struct miss_count counted; /* of the requests that ended since the last such event */
	double worst_ratio;	   /* of any latency since then to its limit */
	int64_t began_ns;	   /* none of those requests began earlier */
	enum queues_state queues;
	int64_t stall_ns;
};

struct policy {
	struct policy_config config;
	struct policy_decision decision; /* the latest one */
	bool has_gate;
	struct policy_gate gates[POLICY_MAX_CLIENTS];
	size_t gate_count;
	bool has_had_whole_reply, has_had_token;
	struct policy_gauge gauges[POLICY_MAX_GAUGES];
	size_t gauge_count;
	struct policy_activity activity;
	struct policy_duty duty;
	struct policy_exposure exposure;
	struct miss_budget budget;
	int64_t toggle_ns; /* the smoothed time for which a toggle stalls the GPU */
	/* Resumes are limited by a token bucket, which will be full again at this time. */
	int64_t bucket_full_ns;
	int64_t linger_end_ns;
	/* The signal `lost` stopped while the service was busy, so jobs stay suspended till then.
	 */
	int64_t signal_lost_until_ns;
	enum policy_kind lost;
	/* Until then, latencies may be of requests from before the gate or scrapes were lost. */
	int64_t ignore_latency_until_ns;
};

/* Starts without a signal, and so with the decision to run. */
void policy_init(struct policy *policy, const struct policy_config *config);
/* Applies @event, and returns the new decision. @now_ns must never go back. */
struct policy_decision policy_step(struct policy *policy, const struct policy_event *event,
				   int64_t now_ns);

/* Records whether all the jobs that share the service's GPUs really are off them. */
void policy_note_jobs(struct policy *policy, bool are_off, int64_t now_ns);

/* Returns whether POLICY_QUEUES events could change the decision, so that polling is worthwhile. */
bool policy_wants_queues(const struct policy *policy);
/* Returns the same for a scrape every GAUGE_INTERVAL_NS. */
bool policy_wants_scrapes(const struct policy *policy);
/* Returns whether a page that cannot show a prompt is among the signals of `gauge`. */
bool policy_has_blind_gauge(const struct policy *policy, int64_t now_ns);

/* Returns the requests in flight, as the gate or else the pages count them. */
struct opt_int policy_in_flight(const struct policy *policy, int64_t now_ns);

#endif
