/*
 * The latency samples of one metric of one source. It keeps three sliding windows: of all samples,
 * of those taken while offline work was running, and of those taken while it was held. It has no
 * lock; the store's lock guards it.
 */
#ifndef LATENCY_STORE_SERIES_H
#define LATENCY_STORE_SERIES_H

#include "latency/store/histogram.h"
#include "latency/store/hold_history.h"

/*
 * The time within which a request ran. If that is not known, as for old lines in a log, only
 * end_ns is set, to when we read the sample.
 */
struct sample_period {
	bool known;
	int64_t start_ns, end_ns;
};

/* With a @window_ns of TIME_NEVER it forgets nothing. */
struct series *series_new(struct hold_history *hold_history, int64_t window_ns);
void series_free(struct series *series);

/* From now on, only the jobs on @gpus count as offline work. An empty set stands for all GPUs. */
void series_set_gpus(struct series *series, struct gpu_set gpus);

/* Adds one sample. Whether offline work was held is decided later, in series_report(). */
void series_add(struct series *series, struct sample_period period, double ms);
/* Adds samples that all lay within @period, for which the hold history must be up to date. */
void series_add_histogram(struct series *series, struct sample_period period,
			  const struct histogram *histogram);
/* Adds samples that ended by @end_ns, and during all of which offline work was in @state. */
void series_add_classified(struct series *series, enum offline_state state, int64_t end_ns,
			   const struct histogram *histogram);

/*
 * Sets the statistics in @report, and starts `recent` afresh. The hold history must be up to date
 * as far as @now_ns.
 */
void series_report(struct series *series, int64_t now_ns, struct latency_series *report);
/* Returns the samples behind `recent` in the last report. They last until the next. */
const struct histogram *series_last_recent(const struct series *series);

/* Returns all samples in the window. Release the result with histogram_clear(). */
struct histogram series_window(const struct series *series, int64_t now_ns);

#endif
