/*
 * Finds the governor's alarms: the conditions under which the service is less protected than the
 * operator would think, or a job may come to harm. It runs on the control thread.
 */
#ifndef CONTROL_GOVERNOR_ALARMS_H
#define CONTROL_GOVERNOR_ALARMS_H

#include "control/governor/state.h"

/*
 * Logs each alarm that is new, and returns the text of the most urgent one that stands, in @arena,
 * or NULL. The status has room for only one, so the log is where the others show.
 */
const char *alarms_update(struct governor *governor, struct arena *arena);

#endif
