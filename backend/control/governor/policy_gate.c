#include "control/governor/policy_gate.h"

/*
 * The target pace is this share of the tpot limit. The rest is left for prompts, whose processing
 * delays the tokens of every request.
 */
#define PACE_PERCENT 80

static int64_t pace_ns(const struct policy_config *config)
{
	return config->limits_ns[METRIC_TPOT] / 100 * PACE_PERCENT;
}

/* An engine step gives each decoding request one token, so a token is only a share of a step. */
static void count_token(struct policy_gate *gate, const struct policy_config *config,
			const struct request_progress *request, int64_t now_ns)
{
	if (request->tokens == 1)
		gate->decoding++;
	else
		token_lag_add(&gate->lag, (request->gap_ns - pace_ns(config)) / gate->decoding);
	gate->token_ns = now_ns;
}

void policy_gate_step(struct policy_gate *gate, const struct policy_config *config,
		      const struct request_progress *request, enum request_step step,
		      int64_t now_ns)
{
	if (step == REQUEST_BEGIN) {
		gate->in_flight++;
	} else if (step == REQUEST_FIRST || step == REQUEST_TOKEN) {
		count_token(gate, config, request, now_ns);
	} else {
		gate->decoding -= request->tokens > 0;
		if (!--gate->in_flight)
			gate->lag = (struct token_lag){ 0 };
	}
}

int64_t policy_gate_overdue_ns(const struct policy_gate *gate, const struct policy_config *config)
{
	return gate->token_ns + pace_ns(config) + TOKEN_LAG_LATE_NS;
}

bool policy_gate_is_miss(const struct policy_config *config, const struct request_progress *request,
			 int64_t end_ns)
{
	int64_t first_ns = request->tokens ? request->first_ns : end_ns;

	return policy_config_slo_ratio(config, METRIC_REQUEST,
				       (double)(end_ns - request->begin_ns)) > 1 ||
	       policy_config_slo_ratio(config, METRIC_TTFT,
				       (double)(first_ns - request->begin_ns)) > 1 ||
	       (request->tokens > 1 &&
		policy_config_slo_ratio(config, METRIC_TPOT, request_progress_tpot_ns(request)) >
			1);
}
