#include "control/governor/miss_budget.h"

#include "qos/clock.h"
#include "qos/memory.h"

#define FEWEST_MISSES 3
#define TRIAL_NS (30 * NS_PER_S)
#define TRIAL_REQUESTS 100

static bool is_over(struct miss_count counted, double allowed)
{
	return counted.misses >= FEWEST_MISSES &&
	       (double)counted.misses > allowed * (double)counted.requests;
}

static void remember(struct miss_budget *budget, bool is_miss)
{
	budget->recent.misses += is_miss - budget->missed[budget->next];
	budget->recent.requests = MIN(budget->recent.requests + 1, MISS_BUDGET_REQUESTS);
	budget->missed[budget->next] = is_miss;
	budget->next = (budget->next + 1) % MISS_BUDGET_REQUESTS;
}

static void judge_shield(struct miss_budget *budget, struct miss_count counted, double allowed,
			 int64_t now_ns)
{
	if (!budget->protected_count.requests)
		budget->protected_since_ns = now_ns;
	budget->protected_count.requests += counted.requests;
	budget->protected_count.misses += counted.misses;
	if (now_ns - budget->protected_since_ns < TRIAL_NS ||
	    budget->protected_count.requests < TRIAL_REQUESTS)
		return;
	budget->is_unreachable = is_over(budget->protected_count, allowed);
	budget->protected_count = (struct miss_count){ 0 };
}

void miss_budget_add(struct miss_budget *budget, struct miss_count counted, double allowed,
		     bool was_protected, int64_t now_ns)
{
	int64_t kept = MIN(counted.requests, MISS_BUDGET_REQUESTS);

	/* Spread evenly, since their order is not known. */
	for (int64_t i = 0; i < kept; i++)
		remember(budget, (i + 1) * counted.misses / counted.requests >
					 i * counted.misses / counted.requests);
	budget->is_exceeded = is_over(budget->recent, allowed);
	if (budget->is_exceeded && was_protected) {
		judge_shield(budget, counted, allowed, now_ns);
	} else {
		budget->protected_count = (struct miss_count){ 0 };
		budget->is_unreachable = false;
	}
}
