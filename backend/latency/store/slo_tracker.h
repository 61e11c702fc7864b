/*
 * Works out for each snapshot whether the objectives of --slo are met, and raises an event when
 * that changes. Only the sampler's thread uses it.
 */
#ifndef LATENCY_STORE_SLO_TRACKER_H
#define LATENCY_STORE_SLO_TRACKER_H

#include "latency/store/histogram.h"
#include "qos/slo.h"
#include "snapshot/draft.h"

/* This is the note on an SLO that a server's buckets are too coarse to decide. */
#define SLO_NOTE_TOO_FINE "finer than the source's buckets"

struct events;

/* Set `slos` and `count` with slo_parse_all(), and zero the rest. */
struct slo_tracker {
	struct slo *slos;
	size_t count;
	struct slo_announcement *announcements;
	size_t announcement_count;
};

void slo_tracker_release(struct slo_tracker *slo_tracker);

/*
 * Appends a status to @series for each SLO of its metric. Those are the SLOs of the services in
 * @draft that the series counts for, or the tracker's own if it counts for none.
 */
void slo_tracker_evaluate(const struct slo_tracker *slo_tracker, struct histogram *window,
			  struct latency_series *series, struct snapshot *draft);
/* Sets in each status how the newest requests fared. @recent may be NULL. */
void slo_tracker_count_recent(struct latency_series *series, const struct histogram *recent);
/*
 * Evaluates @status again from the percentile that a Prometheus summary, which has no buckets,
 * gives.
 */
void slo_tracker_use_summary(struct slo_status *status, struct opt_real value_ms);

/* Adds an event for each breach and recovery, but at most one in 5 s for an SLO that flaps. */
void slo_tracker_announce(struct slo_tracker *slo_tracker, const struct snapshot *draft,
			  struct events *events, int64_t now_ns);

/* Returns the first SLO whose metric no series in @draft has, or NULL. */
const struct slo *slo_tracker_find_unmeasured(const struct slo_tracker *slo_tracker,
					      const struct snapshot *draft);

#endif
