/* Puts what the governor is doing, and why, into words. */
#ifndef CONTROL_GOVERNOR_STATUS_H
#define CONTROL_GOVERNOR_STATUS_H

#include "control/governor/state.h"

/* Replaces the status that other threads see, and logs an alarm that is new. */
void status_publish(struct governor *governor);

/* For a dry run, after a change of decision. */
void status_log_dry_run(struct governor *governor);

#endif
