/*
 * The state of the policies `gate` and `pace`: how many requests one gate client has reported as
 * in flight, and whether their tokens keep pace with the SLO. policy_reason.c decides from it.
 */
#ifndef CONTROL_GOVERNOR_POLICY_GATE_H
#define CONTROL_GOVERNOR_POLICY_GATE_H

#include "control/governor/policy_config.h"
#include "control/governor/signals.h"
#include "control/governor/token_lag.h"

/* A zeroed one has no requests. */
struct policy_gate {
	int64_t in_flight;
	int64_t decoding; /* how many of those have had their first token */
	int64_t whole;	  /* how many of the others will get their reply in one piece */
	int64_t begin_ns; /* when the latest request began */
	int64_t token_ns; /* when the latest token of any request came */
	struct token_lag lag;
};

/*
 * Updates @gate with one @step, which is already recorded in @request. A request makes the step
 * REQUEST_WHOLE once at most, and before any token.
 */
void policy_gate_step(struct policy_gate *gate, const struct policy_config *config,
		      const struct request_progress *request, enum request_step step,
		      int64_t now_ns);

/* Returns the time from which the next token is overdue. */
int64_t policy_gate_overdue_ns(const struct policy_gate *gate, const struct policy_config *config);

/*
 * Returns the worst ratio of a latency of @request, which ends at @end_ns, to its limit. It is 0 if
 * no SLO applies to the request.
 */
double policy_gate_worst_ratio(const struct policy_config *config,
			       const struct request_progress *request, int64_t end_ns);
/* Returns whether @request, which ends at @end_ns, has exceeded the limit of any SLO. */
bool policy_gate_is_miss(const struct policy_config *config, const struct request_progress *request,
			 int64_t end_ns);

#endif
