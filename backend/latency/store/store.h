/* Every series of every latency source. For any thread. */
#ifndef LATENCY_STORE_STORE_H
#define LATENCY_STORE_STORE_H

#include "latency/store/series.h"
#include "latency/store/slo_tracker.h"
#include "snapshot/draft.h"

/* @spans must outlive it. */
struct store *store_new(struct hold_history *hold_history, int64_t window_ns);
void store_free(struct store *store);

/* Has a source reported before its first sample, and ahead of those that come later. */
void store_declare(struct store *store, const char *source);
void store_declare_metric(struct store *store, const char *source, enum metric metric);

/* @ms is finite and not negative. */
void store_add(struct store *store, const char *source, enum metric metric,
	       struct sample_period period, double ms);
/* The spans must be up to date for @period. */
void store_add_histogram(struct store *store, const char *source, enum metric metric,
			 struct sample_period period, const struct histogram *histogram);
/* Adds samples that ended by @end_ns, and during all of which offline work was in @state. */
void store_add_classified(struct store *store, const char *source, enum metric metric,
			  enum offline_state state, int64_t end_ns,
			  const struct histogram *histogram);
void store_set_in_flight(struct store *store, const char *source, int64_t count);

/* Appends to draft->latency. A source without samples appears as an empty `request` series. */
void store_report(struct store *store, int64_t now_ns, const struct slo_tracker *slo_tracker,
		  struct snapshot *draft);

#endif
