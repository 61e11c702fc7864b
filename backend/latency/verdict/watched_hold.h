/*
 * One hold that is being judged. When it begins, it picks a latency series for each service on the
 * job's GPUs and keeps the time just before. It then collects the ticks of the hold, and compares.
 */
#ifndef LATENCY_VERDICT_WATCHED_HOLD_H
#define LATENCY_VERDICT_WATCHED_HOLD_H

#include "latency/verdict/timeline.h"
#include "snapshot/draft.h"

struct hold_comparison {
	const struct timeline *timeline; /* NULL once its series has gone */
	uint64_t held_jobs; /* only ticks with this set of held jobs belong to the hold */
	struct stretch during;
	struct stretch before;
};

struct watched_hold {
	struct verdict verdict; /* its services match `comparisons`; its text is not set */
	struct hold_comparison *comparisons;
	struct process member; /* only the members that say which job it is are set */
	size_t others;	       /* jobs on the same GPUs whose holds began at the same moment */
	int64_t ended_ns;
	struct arena arena;
};

/* Returns whether a process of the job of @member shares a GPU with a service that @series is of.
 */
bool watched_hold_affects(const struct snapshot *draft, const struct process *member,
			  const struct latency_series *series);

/*
 * @timelines has that of each series of @draft, without the draft's sample yet, and @held_jobs has
 * the set of held jobs that each will get with it.
 */
struct watched_hold *watched_hold_new(const struct snapshot *draft, const struct process *member,
				      struct timeline *const *timelines, const uint64_t *held_jobs);
void watched_hold_free(struct watched_hold *hold);

/* Adds a finished tick of @timeline if it belongs to the hold, and updates the verdict. */
void watched_hold_add_tick(struct watched_hold *hold, const struct timeline *timeline,
			   const struct tick *tick);

#endif
