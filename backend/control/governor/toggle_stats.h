/* Counts toggles, and sums them up in the log. */
#ifndef CONTROL_GOVERNOR_TOGGLE_STATS_H
#define CONTROL_GOVERNOR_TOGGLE_STATS_H

#include "control/governor/state.h"

void toggle_stats_add(struct toggle_stats *stats, int64_t took_ns);
/* Lets @span_ns pass over the recent figures. */
void toggle_stats_decay(struct governor *governor, int64_t span_ns);
void toggle_stats_fill_status(const struct governor *governor, struct arena *arena,
			      struct governor_status *status);

/* Logs what happened since the last summary: once a minute, or at once with @is_last. */
void toggle_stats_log_summary(struct governor *governor, bool is_last);

#endif
