/* What the online service tells the governor. */
#ifndef CONTROL_GOVERNOR_SIGNALS_H
#define CONTROL_GOVERNOR_SIGNALS_H

#include "qos/optional.h"

enum request_step {
	REQUEST_BEGIN,
	REQUEST_FIRST, /* the first token. These two are told apart by their order alone */
	REQUEST_TOKEN,
	REQUEST_END,
	REQUEST_LAPSED, /* its lease or its connection ended, so its latency says nothing */
};

/* One request in flight. The governor fills it in. */
struct request_progress {
	int64_t begin_ns, first_ns, last_ns;
	int64_t tokens;
};

/* As one metrics page has them. */
struct scrape_counts {
	struct opt_int in_flight; /* running and queued */
	struct opt_real tokens;	  /* a counter of generated tokens, which may be reset */
};

#endif
