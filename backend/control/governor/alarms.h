/*
 * Finds the governor's alarms: the conditions under which a service is less protected than the
 * operator would think, or a job may come to harm. It runs on the control thread.
 */
#ifndef CONTROL_GOVERNOR_ALARMS_H
#define CONTROL_GOVERNOR_ALARMS_H

#include "control/governor/service_list.h"

/*
 * Logs each alarm that is new, and returns the text of the most urgent one that stands, in @arena,
 * or NULL. The status has room for only one, so the log is where the others show.
 */
const char *alarms_update(struct governor *governor, struct arena *arena);
/* Returns the text of the alarm that stands for @service, or NULL. */
const char *alarms_format_service(const struct governed_service *service, struct arena *arena);

#endif
