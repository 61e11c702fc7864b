#include "control/governor/miss_budget.h"

#include "qos/clock.h"
#include "qos/memory.h"

#define FEWEST_MISSES 3
#define TRIAL_NS (30 * NS_PER_S)
#define TRIAL_REQUESTS 100

static bool is_over(struct budget_tally tally, double allowed)
{
	return tally.misses >= FEWEST_MISSES &&
	       (double)tally.misses > allowed * (double)tally.requests;
}

static void remember(struct budget *budget, bool is_miss)
{
	budget->recent.misses += is_miss - budget->missed[budget->next];
	budget->recent.requests = MIN(budget->recent.requests + 1, BUDGET_REQUESTS);
	budget->missed[budget->next] = is_miss;
	budget->next = (budget->next + 1) % BUDGET_REQUESTS;
}

static void judge_shield(struct budget *budget, struct budget_tally tally, double allowed,
			 int64_t now_ns)
{
	if (!budget->shielded.requests)
		budget->shielded_since_ns = now_ns;
	budget->shielded.requests += tally.requests;
	budget->shielded.misses += tally.misses;
	if (now_ns - budget->shielded_since_ns < TRIAL_NS ||
	    budget->shielded.requests < TRIAL_REQUESTS)
		return;
	budget->is_unreachable = is_over(budget->shielded, allowed);
	budget->shielded = (struct budget_tally){ 0 };
}

void budget_add(struct budget *budget, struct budget_tally tally, double allowed, bool was_shielded,
		int64_t now_ns)
{
	int64_t kept = MIN(tally.requests, BUDGET_REQUESTS);

	/* Spread evenly, since their order is not known. */
	for (int64_t i = 0; i < kept; i++)
		remember(budget, (i + 1) * tally.misses / tally.requests >
					 i * tally.misses / tally.requests);
	budget->is_burning = is_over(budget->recent, allowed);
	if (budget->is_burning && was_shielded) {
		judge_shield(budget, tally, allowed, now_ns);
	} else {
		budget->shielded = (struct budget_tally){ 0 };
		budget->is_unreachable = false;
	}
}
