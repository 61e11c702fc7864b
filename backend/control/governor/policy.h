/*
 * Whether offline work should be suspended, as a pure function of state, event and time. The live
 * governor and the simulator both run it.
 */
#ifndef CONTROL_GOVERNOR_POLICY_H
#define CONTROL_GOVERNOR_POLICY_H

#include "control/governor/miss_budget.h"
#include "control/governor/policy_duty.h"
#include "control/governor/policy_gate.h"
#include "control/governor/policy_gauge.h"

#define POLICY_MAX_GAUGES 64

enum policy_reason {
	/* To run: */
	REASON_NO_SIGNAL,
	REASON_IDLE,
	REASON_ON_PACE,
	REASON_SLICE,
	/* To suspend: */
	REASON_IN_FLIGHT,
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

enum policy_event_type {
	POLICY_TICK,
	POLICY_GATE_OPENED,
	POLICY_GATE_CLOSED,
	POLICY_REQUEST, /* request, step */
	POLICY_SCRAPE,	/* gauge, counts */
	POLICY_LATENCY, /* tally, worst_ratio */
	POLICY_TOGGLED, /* stall_ns */
};

struct policy_event {
	enum policy_event_type type;
	const struct request_progress *request;
	enum request_step step;
	size_t gauge; /* below POLICY_MAX_GAUGES */
	struct scrape_counts counts;
	struct miss_count counted; /* of the requests that ended since the last such event */
	double worst_ratio;	   /* of any latency since then to its limit */
	int64_t stall_ns;
};

struct policy {
	struct policy_config terms;
	struct policy_decision decision; /* the last */
	bool has_gate;
	struct policy_gate gate;
	struct policy_gauge gauges[POLICY_MAX_GAUGES];
	size_t gauge_count;
	struct policy_duty duty;
	struct miss_budget budget;
	int64_t toggle_ns;
	int64_t bucket_full_ns; /* when the bucket of toggles will be full again */
	int64_t linger_end_ns;
	int64_t signal_lost_until_ns;	 /* of the protection that follows a lost signal */
	int64_t ignore_latency_until_ns; /* until then, latencies may be those of a better signal */
};

void policy_init(struct policy *policy, const struct policy_config *terms);
struct policy_decision policy_step(struct policy *policy, const struct policy_event *event,
				   int64_t now_ns);

/* By the signal that it acts on. */
struct opt_int policy_in_flight(const struct policy *policy, int64_t now_ns);

#endif
