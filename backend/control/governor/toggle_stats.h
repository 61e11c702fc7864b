/*
 * Counts the governor's toggles (suspends and resumes) and their durations, for its status and its
 * metrics. Single toggles are too many to log, so this also logs a summary each minute. It all runs
 * on the control thread.
 */
#ifndef CONTROL_GOVERNOR_TOGGLE_STATS_H
#define CONTROL_GOVERNOR_TOGGLE_STATS_H

#include "control/governor/state.h"

/* Counts one toggle that took @took_ns. */
void toggle_stats_add(struct toggle_stats *stats, int64_t took_ns);
/* Ages the recent figures, of the toggles and of the held time, by @span_ns. */
void toggle_stats_decay(struct governor *governor, int64_t span_ns);
/* Copies the counters and the recent figures into @status. Its histogram comes from @arena. */
void toggle_stats_fill_status(const struct governor *governor, struct arena *arena,
			      struct governor_status *status);

/* Logs what happened since the last summary, if that was a minute ago or @is_last is set. */
void toggle_stats_log_summary(struct governor *governor, bool is_last);

#endif
