/* Misses of the SLO among recent requests. Zeroed, there have been no requests. */
#ifndef CONTROL_GOVERNOR_MISS_BUDGET_H
#define CONTROL_GOVERNOR_MISS_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

#define BUDGET_REQUESTS 1000

struct budget_tally {
	int64_t requests, misses;
};

struct budget {
	bool missed[BUDGET_REQUESTS]; /* a ring */
	unsigned next;
	struct budget_tally recent;
	bool is_burning;
	/* While offline work was kept from every request: */
	struct budget_tally shielded;
	int64_t shielded_since_ns;
	bool is_unreachable; /* the SLO was missed even so */
};

/* @allowed is a share of the requests. @was_shielded: offline work had no part in these. */
void budget_add(struct budget *budget, struct budget_tally tally, double allowed, bool was_shielded,
		int64_t now_ns);

#endif
