#include "control/governor/policy_gate.h"

/* Of the limit. The rest is for prompts, which hold up every stream. */
#define PACE_PERCENT 80

static int64_t pace_ns(const struct policy_config *terms)
{
	return terms->limits_ns[METRIC_TPOT] / 100 * PACE_PERCENT;
}

/* An engine step gives each stream one token, so each token stands for its share of a step. */
static void take_token(struct policy_gate *gate, const struct policy_config *terms,
		       struct request_progress *request, int64_t now_ns)
{
	if (request->tokens++) {
		token_lag_add(&gate->lag,
			      (now_ns - request->last_ns - pace_ns(terms)) / gate->decoding);
	} else {
		request->first_ns = now_ns;
		gate->decoding++;
	}
	request->last_ns = gate->token_ns = now_ns;
}

void policy_gate_step(struct policy_gate *gate, const struct policy_config *terms,
		      struct request_progress *request, enum request_step step, int64_t now_ns)
{
	if (step == REQUEST_BEGIN) {
		*request = (struct request_progress){ .begin_ns = now_ns };
		gate->in_flight++;
	} else if (step == REQUEST_FIRST || step == REQUEST_TOKEN) {
		take_token(gate, terms, request, now_ns);
	} else {
		gate->decoding -= request->tokens > 0;
		if (!--gate->in_flight)
			gate->lag = (struct token_lag){ 0 };
	}
}

int64_t policy_gate_overdue_ns(const struct policy_gate *gate, const struct policy_config *terms)
{
	return gate->token_ns + pace_ns(terms) + TOKEN_LAG_LATE_NS;
}

bool policy_gate_is_miss(const struct policy_config *terms, const struct request_progress *request,
			 int64_t end_ns)
{
	int64_t first_ns = request->tokens ? request->first_ns : end_ns;

	return policy_config_slo_ratio(terms, METRIC_REQUEST,
				       (double)(end_ns - request->begin_ns)) > 1 ||
	       policy_config_slo_ratio(terms, METRIC_TTFT, (double)(first_ns - request->begin_ns)) >
		       1 ||
	       (request->tokens > 1 &&
		policy_config_slo_ratio(terms, METRIC_TPOT, (double)(request->last_ns - first_ns)) >
			(double)(request->tokens - 1));
}
