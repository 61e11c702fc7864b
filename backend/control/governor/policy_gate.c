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
	if (request->tokens == 1) {
		gate->decoding++;
		gate->whole -= request->is_whole;
	} else {
		token_lag_add(&gate->lag, (request->gap_ns - pace_ns(config)) / gate->decoding);
	}
	gate->token_ns = now_ns;
}

void policy_gate_step(struct policy_gate *gate, const struct policy_config *config,
		      const struct request_progress *request, enum request_step step,
		      int64_t now_ns)
{
	if (step == REQUEST_BEGIN) {
		gate->in_flight++;
		gate->begin_ns = now_ns;
	} else if (step == REQUEST_FIRST || step == REQUEST_TOKEN) {
		count_token(gate, config, request, now_ns);
	} else if (step == REQUEST_WHOLE) {
		gate->whole++;
	} else if (step != REQUEST_DISCARD) {
		gate->decoding -= request->tokens > 0;
		gate->whole -= request->is_whole && !request->tokens;
		if (!--gate->in_flight)
			gate->lag = (struct token_lag){ 0 };
	}
}

int64_t policy_gate_overdue_ns(const struct policy_gate *gate, const struct policy_config *config)
{
	return gate->token_ns + pace_ns(config) + TOKEN_LAG_LATE_NS;
}

double policy_gate_worst_ratio(const struct policy_config *config,
			       const struct request_progress *request, int64_t end_ns)
{
	int64_t first_ns = request->tokens ? request->first_ns : end_ns;
	double ratios[METRIC_COUNT] = {
		[METRIC_REQUEST] = policy_config_slo_ratio(config, METRIC_REQUEST,
							   (double)(end_ns - request->begin_ns)),
	};

	/* The end of a reply that is not streamed says nothing of when its first token was made. */
	if (request->tokens || !request->is_whole)
		ratios[METRIC_TTFT] = policy_config_slo_ratio(
			config, METRIC_TTFT, (double)(first_ns - request->begin_ns));
	if (request->tokens > 1)
		ratios[METRIC_TPOT] = policy_config_slo_ratio(config, METRIC_TPOT,
							      request_progress_tpot_ns(request));
	return MAX(ratios[METRIC_REQUEST], MAX(ratios[METRIC_TTFT], ratios[METRIC_TPOT]));
}

bool policy_gate_is_miss(const struct policy_config *config, const struct request_progress *request,
			 int64_t end_ns)
{
	return policy_gate_worst_ratio(config, request, end_ns) > 1;
}
