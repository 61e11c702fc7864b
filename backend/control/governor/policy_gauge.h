/* What scrapes say of one server. Zeroed, there has been none. */
#ifndef CONTROL_GOVERNOR_POLICY_GAUGE_H
#define CONTROL_GOVERNOR_POLICY_GAUGE_H

#include "control/governor/policy_config.h"
#include "control/governor/signals.h"
#include "control/governor/token_lag.h"

#define GAUGE_INTERVAL_NS (50 * NS_PER_MS)

struct policy_gauge {
	int64_t scraped_ns, stale_ns;
	int64_t in_flight;
	struct opt_real tokens;
	bool is_paced;	 /* there is a token counter, and a limit to hold it to */
	bool has_tokens; /* some came since the scrape before */
	struct token_lag lag;
};

/* A page without an in-flight gauge is no signal. */
void policy_gauge_step(struct policy_gauge *gauge, const struct policy_config *terms,
		       struct scrape_counts counts, int64_t now_ns);

#endif
