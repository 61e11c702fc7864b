/*
 * The last two minutes of one latency series, in ticks of about a second. Each tick notes which
 * jobs on the service's GPUs were held, so that a hold is compared only with time in which all else
 * was the same. Requests that may have begun before such a change are left out.
 */
#ifndef LATENCY_VERDICT_TIMELINE_H
#define LATENCY_VERDICT_TIMELINE_H

#include "latency/store/histogram.h"
#include "latency/verdict/significance.h"

#define TIMELINE_TICKS 120

struct tick {
	int64_t start_ns, end_ns;
	uint64_t held_jobs; /* a hash of the set of those jobs; 0 if none was held */
	struct histogram histogram;
};

/* A run of ticks, and all their requests. A zeroed one is empty. */
struct stretch {
	struct tick_sums sums;
	struct histogram histogram;
	int64_t duration_ns;
};

/* Set `source` and `metric`, and zero the rest. */
struct timeline {
	char *source;
	enum metric metric;
	struct tick ticks[TIMELINE_TICKS]; /* a ring buffer */
	size_t ticks_added;
	struct tick open;   /* it is still being filled; its end is the time of the last sample */
	int64_t settled_ns; /* requests that end before this may have begun before a change */
};

struct timeline_sample {
	int64_t now_ns;
	uint64_t held_jobs;
	const struct histogram *recent; /* the requests that ended since the last sample, or NULL */
	double longest_ms;		/* how long a slow request takes at present */
};

/* Returns the tick that @sample has completed, or NULL. */
const struct tick *timeline_add(struct timeline *timeline, const struct timeline_sample *sample);
/* Returns the latest ticks in which the jobs were held as they are now. The caller releases it. */
struct stretch timeline_get_recent(const struct timeline *timeline);
void timeline_release(struct timeline *timeline);

void stretch_add(struct stretch *stretch, const struct tick *tick);
void stretch_release(struct stretch *stretch);

#endif
