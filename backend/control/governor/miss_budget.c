#include "control/governor/miss_budget.h"

#include "qos/clock.h"
#include "qos/memory.h"

/* With few requests, one miss would exceed a share such as 1%, so fewer than these never count. */
#define MIN_MISSES 3
#define MIN_MISSES_FOR_HALF 2
/* The SLO counts as unreachable only after this much time and this many protected requests. */
#define UNREACHABLE_AFTER_NS (30 * NS_PER_S)
#define UNREACHABLE_AFTER_REQUESTS 100

static bool has_too_many_misses(struct miss_count counted, double allowed)
{
	return counted.misses >= MIN_MISSES &&
	       (double)counted.misses > allowed * (double)counted.requests;
}

static void add_to_ring(struct miss_budget *budget, bool is_miss)
{
	budget->recent.misses += is_miss - budget->missed[budget->next];
	budget->recent.requests = MIN(budget->recent.requests + 1, MISS_BUDGET_REQUESTS);
	budget->missed[budget->next] = is_miss;
	budget->next = (budget->next + 1) % MISS_BUDGET_REQUESTS;
}

static void restart_protected_count(struct miss_budget *budget)
{
	budget->protected_count = (struct miss_count){ 0 };
	budget->alone_misses = 0;
}

static void check_reachable(struct miss_budget *budget, struct miss_count counted, double allowed,
			    int64_t now_ns)
{
	if (!budget->protected_count.requests)
		budget->protected_since_ns = now_ns;
	budget->protected_count.requests += counted.requests;
	budget->protected_count.misses += counted.misses;
	if (now_ns - budget->protected_since_ns < UNREACHABLE_AFTER_NS ||
	    budget->protected_count.requests < UNREACHABLE_AFTER_REQUESTS)
		return;
	budget->is_unreachable = has_too_many_misses(budget->protected_count, allowed);
	budget->misses_alone = has_too_many_misses(
		(struct miss_count){ budget->protected_count.requests, budget->alone_misses },
		allowed);
	restart_protected_count(budget);
}

void miss_budget_add(struct miss_budget *budget, struct miss_count counted, double allowed,
		     enum protection protection, int64_t now_ns)
{
	int64_t kept = MIN(counted.requests, MISS_BUDGET_REQUESTS);

	/* The order of the requests is not known, so the misses are spread evenly among them. */
	for (int64_t i = 0; i < kept; i++)
		add_to_ring(budget, (i + 1) * counted.misses / counted.requests >
					    i * counted.misses / counted.requests);
	budget->is_exceeded = has_too_many_misses(budget->recent, allowed);
	budget->is_half_spent =
		budget->recent.misses >= MIN_MISSES_FOR_HALF &&
		(double)budget->recent.misses > allowed / 2 * (double)budget->recent.requests;
	if (budget->is_exceeded && protection != PROTECTION_PARTIAL) {
		budget->alone_misses += protection == PROTECTION_CONFIRMED ? counted.misses : 0;
		check_reachable(budget, counted, allowed, now_ns);
	} else {
		restart_protected_count(budget);
		budget->is_unreachable = budget->misses_alone = false;
	}
}
