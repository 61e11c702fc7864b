/* Whether the SLOs are met. */
#ifndef LATENCY_STORE_SLO_TRACKER_H
#define LATENCY_STORE_SLO_TRACKER_H

#include "latency/store/histogram.h"
#include "qos/slo.h"
#include "snapshot/draft.h"

#define SLO_NOTE_TOO_FINE "finer than the source's buckets"

struct events;

/* Set the first two members, and zero the rest. */
struct slo_tracker {
	struct slo *slos;
	size_t count;
	struct slo_announcement *standings;
	size_t standing_count;
};

void slo_tracker_release(struct slo_tracker *slo_tracker);

/* Appends a status to @series for each SLO of its metric. */
void slo_tracker_evaluate(const struct slo_tracker *slo_tracker, struct histogram *window,
			  struct latency_series *series, struct arena *arena);
/* For a source that has quantiles of its own in place of buckets. */
void slo_tracker_use_summary(struct slo_status *status, struct opt_real value_ms);

/* Adds an event for each breach and recovery, but not for every flap. */
void slo_tracker_announce(struct slo_tracker *slo_tracker, const struct snapshot *draft,
			  struct events *events, int64_t now_ns);

/* The first SLO whose metric no series has; NULL if none. */
const struct slo *slo_tracker_find_unmeasured(const struct slo_tracker *slo_tracker,
					      const struct snapshot *draft);

#endif
