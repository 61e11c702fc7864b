/* Counts toggles, and sums them up in the log. */
#ifndef CONTROL_GOVERNOR_TOGGLE_STATS_H
#define CONTROL_GOVERNOR_TOGGLE_STATS_H

#include "control/governor/state.h"

void tally_toggle(struct toggle_tally *tally, int64_t took_ns);
/* Lets @span_ns pass over the recent figures. */
void tally_fade(struct governor *governor, int64_t span_ns);
void tally_report(const struct governor *governor, struct arena *arena,
		  struct governor_status *status);

/* Logs what happened since the last summary: once a minute, or at once with @is_last. */
void tally_summarize(struct governor *governor, bool is_last);

#endif
