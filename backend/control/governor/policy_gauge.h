/*
 * The state of the policy `gauge` for one server: what the scrapes of its metrics page say about
 * the requests in flight and the pace of their tokens. policy_reason.c decides from it.
 */
#ifndef CONTROL_GOVERNOR_POLICY_GAUGE_H
#define CONTROL_GOVERNOR_POLICY_GAUGE_H

#include "control/governor/policy_config.h"
#include "control/governor/signals.h"
#include "control/governor/token_lag.h"

/* The governor asks for scrapes this often while it goes by them. */
#define GAUGE_INTERVAL_NS (50 * NS_PER_MS)

/* A zeroed one has had no scrape. */
struct policy_gauge {
	int64_t scraped_ns; /* when the last scrape came */
	int64_t stale_ns;   /* without another scrape by then, this server is no signal any more */
	int64_t in_flight;
	struct opt_real tokens; /* the server's token counter at the last scrape */
	bool is_paced;		/* the server counts tokens, and there is a tpot SLO */
	bool has_tokens;	/* the counter rose between the last two scrapes */
	struct token_lag lag;
	enum gauge_refresh refresh;
	int64_t moved_ns; /* when the gauge last changed, or a token came */
	bool is_stuck;	  /* it is above 0, but has stood still for too long to be believed */
};

/* Updates @gauge with one scrape. A page that does not count the requests in flight is ignored. */
void policy_gauge_step(struct policy_gauge *gauge, const struct policy_config *config,
		       struct scrape_counts counts, int64_t now_ns);

/* Returns whether the server can be working on a prompt while its gauge reads 0. */
bool policy_gauge_is_blind(const struct policy_gauge *gauge);
/* Returns the time from which the lack of a page means a step under way, or TIME_NEVER. */
int64_t policy_gauge_silent_from_ns(const struct policy_gauge *gauge);

#endif
