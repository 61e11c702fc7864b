/*
 * Turns snapshots into a summary. `serve` does this as it samples, and `report` does it to a
 * recording, so that both give the same figures.
 */
#ifndef EXPORT_HISTORY_SUMMARIZE_H
#define EXPORT_HISTORY_SUMMARIZE_H

#include "export/history/summary.h"

/* The time between two snapshots that follow each other. */
struct snapshot_interval {
	/* `before` is NULL, and the duration 0, for the first snapshot and for one after a gap. */
	const struct snapshot *before, *after;
	int64_t duration_ms;
};

/* Extends @summary by @interval. It does not add the events. */
void summarize_interval(struct summary *summary, const struct snapshot_interval *interval);

/* These are its two halves, in summarize_services.c and summarize_jobs.c. */
void summarize_services(struct summary *summary, const struct snapshot_interval *interval);
void summarize_jobs(struct summary *summary, const struct snapshot_interval *interval);

#endif
