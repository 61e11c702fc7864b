/*
 * Warns when the governor's holds on a job leave GPU processes with the same label or parent
 * running. If those are ranks that were not recognised, they spin in a collective during each hold.
 */
#ifndef CONTROL_GOVERNOR_LEFT_RUNNING_H
#define CONTROL_GOVERNOR_LEFT_RUNNING_H

#include "control/governor/state.h"

/* Logs the event "left-running", once for each job. Call it after job_list_update(). */
void left_running_warn(struct governor *governor);

#endif
