/* The requests in flight at the gate, and the pace of their tokens. Zeroed, there are none. */
#ifndef CONTROL_GOVERNOR_POLICY_GATE_H
#define CONTROL_GOVERNOR_POLICY_GATE_H

#include "control/governor/policy_config.h"
#include "control/governor/signals.h"
#include "control/governor/token_lag.h"

struct policy_gate {
	int64_t in_flight, decoding; /* the others await their first token */
	int64_t token_ns;	     /* when the last one came */
	struct token_lag lag;
};

void policy_gate_step(struct policy_gate *gate, const struct policy_config *terms,
		      const struct request_progress *request, enum request_step step,
		      int64_t now_ns);

/* When it will be late unless a token comes first. */
int64_t policy_gate_overdue_ns(const struct policy_gate *gate, const struct policy_config *terms);

/* For a request that ends at @end_ns. */
bool policy_gate_is_miss(const struct policy_config *terms, const struct request_progress *request,
			 int64_t end_ns);

#endif
