/*
 * What the online service reports to the governor: the steps of single requests, which come through
 * the gate, and the counts that are scraped from a metrics page.
 */
#ifndef CONTROL_GOVERNOR_SIGNALS_H
#define CONTROL_GOVERNOR_SIGNALS_H

#include "latency/store/gauge_refresh.h"
#include "qos/optional.h"

enum request_step {
	REQUEST_BEGIN,
	/* The next two both report a token. Whichever comes first counts as the first token. */
	REQUEST_FIRST,
	REQUEST_TOKEN,
	REQUEST_END,
	REQUEST_WHOLE,	 /* its reply is not streamed, so no token will be reported */
	REQUEST_DISCARD, /* it was refused, so at its end it counts as lapsed */
	REQUEST_LAPSED,	 /* its lease or its connection ended, so its latency means nothing */
};

static inline bool request_step_is_last(enum request_step step)
{
	return step == REQUEST_END || step == REQUEST_LAPSED;
}

/* The times of one request. Whoever keeps the request updates this, and the policy reads it. */
struct request_progress {
	int64_t begin_ns;
	int64_t first_ns, last_ns; /* of its first and its latest token, once it has one */
	int64_t gap_ns;		   /* between its latest two tokens, once it has two */
	int64_t tokens;
	bool is_whole, is_discarded; /* it has made the step of that name */
};

/* Records that @request made @step at @at_ns. Call this before the policy is told of the step. */
static inline void request_progress_record(struct request_progress *request, enum request_step step,
					   int64_t at_ns)
{
	if (step == REQUEST_BEGIN) {
		*request = (struct request_progress){ .begin_ns = at_ns };
	} else if (step == REQUEST_FIRST || step == REQUEST_TOKEN) {
		if (request->tokens++)
			request->gap_ns = at_ns - request->last_ns;
		else
			request->first_ns = at_ns;
		request->last_ns = at_ns;
	}
	request->is_whole |= step == REQUEST_WHOLE;
	request->is_discarded |= step == REQUEST_DISCARD;
}

/* Returns the mean time per token after the first. @request must have two tokens or more. */
static inline double request_progress_tpot_ns(const struct request_progress *request)
{
	return (double)(request->last_ns - request->first_ns) / (double)(request->tokens - 1);
}

/* What one scrape of a metrics page found. */
struct scrape_counts {
	struct opt_int in_flight; /* the running and the queued requests together */
	struct opt_real tokens;	  /* a counter of generated tokens, which a restart resets */
	enum gauge_refresh refresh;
};

#endif
