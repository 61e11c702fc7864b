/*
 * Builds the governor's status: its state, its services, its jobs and any alarm, each with a reason
 * in words. The control thread publishes it, and the sampler copies it into snapshots without a
 * lock. The functions here belong to the control thread.
 */
#ifndef CONTROL_GOVERNOR_STATUS_H
#define CONTROL_GOVERNOR_STATUS_H

#include "control/governor/offline_job.h"
#include "control/governor/service_list.h"

/* Builds and publishes a new status, and logs its alarm if that is new. */
void status_publish(struct governor *governor);

/* Logs what a dry run would do to @job. Call it when the job would be toggled. */
void status_log_dry_run(struct offline_job *job);

#endif
