/*
 * Holds the latency samples of all sources, as one series (series.h) for each source and metric,
 * and turns them into the latency part of a snapshot. One lock guards it, which the sampler holds
 * while it merges and sorts. Log readers may wait for that; the control thread may not, so it goes
 * through inbox.h.
 */
#ifndef LATENCY_STORE_STORE_H
#define LATENCY_STORE_STORE_H

#include "latency/store/series.h"
#include "latency/store/slo_tracker.h"
#include "snapshot/draft.h"

/* @hold_history must outlive the store. With a @window_ns of TIME_NEVER it forgets nothing. */
struct store *store_new(struct hold_history *hold_history, int64_t window_ns);
void store_free(struct store *store);

/*
 * These make a source, or one of its metrics, appear in snapshots before its first sample. Sources
 * are listed in the order in which the store first heard of them.
 */
void store_declare(struct store *store, const char *source);
void store_declare_metric(struct store *store, const char *source, enum metric metric);

/* Adds one sample. @ms must be finite and not negative. */
void store_add(struct store *store, const char *source, enum metric metric,
	       struct sample_period period, double ms);
/* Adds samples that all lay within @period, for which the hold history must be up to date. */
void store_add_histogram(struct store *store, const char *source, enum metric metric,
			 struct sample_period period, const struct histogram *histogram);
/* Adds samples that ended by @end_ns, and during all of which offline work was in @state. */
void store_add_classified(struct store *store, const char *source, enum metric metric,
			  enum offline_state state, int64_t end_ns,
			  const struct histogram *histogram);
/* Sets the number of requests that @source is working on. */
void store_set_in_flight(struct store *store, const char *source, int64_t count);

/* Forgets each source, with its samples, for which @is_unwanted returns true under the lock. */
void store_remove_if(struct store *store, bool (*is_unwanted)(void *context, const char *source),
		     void *context);

/*
 * Appends to draft->latency. A source without samples appears as an empty `request` series. Each
 * source goes by the SLOs and the GPUs of the services in @draft that it counts for.
 */
void store_report(struct store *store, int64_t now_ns, const struct slo_tracker *slo_tracker,
		  struct snapshot *draft);
/* Returns a series' `recent` samples of the last report, or NULL. They last until the next. */
const struct histogram *store_last_recent(struct store *store, const char *source,
					  enum metric metric);

#endif
