#include "control/governor/policy_gate.h"

/* Of the limit. The rest is for prompts, which hold up every stream. */
#define PACE_PERCENT 80

static int64_t pace_ns(const struct policy_terms *terms)
{
	return terms->limits_ns[METRIC_TPOT] / 100 * PACE_PERCENT;
}

/* An engine step gives each stream one token, so each token stands for its share of a step. */
static void take_token(struct traffic *traffic, const struct policy_terms *terms,
		       struct request_progress *request, int64_t now_ns)
{
	if (request->tokens++) {
		lag_add(&traffic->lag,
			(now_ns - request->last_ns - pace_ns(terms)) / traffic->decoding);
	} else {
		request->first_ns = now_ns;
		traffic->decoding++;
	}
	request->last_ns = traffic->token_ns = now_ns;
}

void traffic_step(struct traffic *traffic, const struct policy_terms *terms,
		  struct request_progress *request, enum request_step step, int64_t now_ns)
{
	if (step == REQUEST_BEGIN) {
		*request = (struct request_progress){ .begin_ns = now_ns };
		traffic->in_flight++;
	} else if (step == REQUEST_FIRST || step == REQUEST_TOKEN) {
		take_token(traffic, terms, request, now_ns);
	} else {
		traffic->decoding -= request->tokens > 0;
		if (!--traffic->in_flight)
			traffic->lag = (struct lag){ 0 };
	}
}

int64_t traffic_overdue_ns(const struct traffic *traffic, const struct policy_terms *terms)
{
	return traffic->token_ns + pace_ns(terms) + LAG_LATE_NS;
}

bool traffic_is_miss(const struct policy_terms *terms, const struct request_progress *request,
		     int64_t end_ns)
{
	int64_t first_ns = request->tokens ? request->first_ns : end_ns;

	return terms_ratio(terms, METRIC_REQUEST, (double)(end_ns - request->begin_ns)) > 1 ||
	       terms_ratio(terms, METRIC_TTFT, (double)(first_ns - request->begin_ns)) > 1 ||
	       (request->tokens > 1 &&
		terms_ratio(terms, METRIC_TPOT, (double)(request->last_ns - first_ns)) >
			(double)(request->tokens - 1));
}
