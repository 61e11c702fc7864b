/* One metric of one source over time. It has no lock of its own. */
#ifndef LATENCY_STORE_SERIES_H
#define LATENCY_STORE_SERIES_H

#include "latency/store/histogram.h"
#include "latency/store/hold_history.h"

/* The time within which something happened. If that is not known, end_ns is when it was read. */
struct sample_period {
	bool known;
	int64_t start_ns, end_ns;
};

/* With a @window_ns of TIME_NEVER it forgets nothing. */
struct series *series_new(struct hold_history *hold_history, int64_t window_ns);
void series_free(struct series *series);

void series_add(struct series *series, struct sample_period period, double ms);
/* Requests that all lay within @period, for which the spans must already be up to date. */
void series_add_histogram(struct series *series, struct sample_period period,
			  const struct histogram *histogram);
/* Adds samples that ended by @end_ns, and during all of which offline work was in @state. */
void series_add_classified(struct series *series, enum offline_state state, int64_t end_ns,
			   const struct histogram *histogram);

/* Sets the figures of @report and begins a new `recent`. The spans are good up to @now_ns. */
void series_report(struct series *series, int64_t now_ns, struct latency_series *report);

/* All that is in the window. Release it with histogram_clear(). */
struct histogram series_window(const struct series *series, int64_t now_ns);

#endif
