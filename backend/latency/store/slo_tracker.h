/* Whether the SLOs are met. */
#ifndef LATENCY_STORE_SLO_TRACKER_H
#define LATENCY_STORE_SLO_TRACKER_H

#include "latency/store/histogram.h"
#include "qos/slo.h"
#include "snapshot/draft.h"

#define OBJECTIVES_TOO_FINE "finer than the source's buckets"

struct events;

/* Set the first two members, and zero the rest. */
struct objectives {
	struct slo *slos;
	size_t count;
	struct standing *standings;
	size_t standing_count;
};

void objectives_release(struct objectives *objectives);

/* Appends a status to @series for each SLO of its metric. */
void objectives_judge(const struct objectives *objectives, struct histogram *window,
		      struct latency_series *series, struct arena *arena);
/* For a source that has quantiles of its own in place of buckets. */
void objectives_use_summary(struct slo_status *status, struct opt_real value_ms);

/* Adds an event for each breach and recovery, but not for every flap. */
void objectives_announce(struct objectives *objectives, const struct snapshot *draft,
			 struct events *events, int64_t now_ns);

/* The first SLO whose metric no series has; NULL if none. */
const struct slo *objectives_unmeasured(const struct objectives *objectives,
					const struct snapshot *draft);

#endif
