/* Misses of the SLO among recent requests. Zeroed, there have been no requests. */
#ifndef CONTROL_GOVERNOR_MISS_BUDGET_H
#define CONTROL_GOVERNOR_MISS_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

#define MISS_BUDGET_REQUESTS 1000

struct miss_count {
	int64_t requests, misses;
};

struct miss_budget {
	bool missed[MISS_BUDGET_REQUESTS]; /* a ring */
	unsigned next;
	struct miss_count recent;
	bool is_exceeded;
	/* While offline work was kept from every request: */
	struct miss_count protected_count;
	int64_t protected_since_ns;
	bool is_unreachable; /* the SLO was missed even so */
};

/* @allowed is a share of the requests. @was_protected: offline work had no part in these. */
void miss_budget_add(struct miss_budget *budget, struct miss_count counted, double allowed,
		     bool was_protected, int64_t now_ns);

#endif
