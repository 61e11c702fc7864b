/*
 * Decides which of a service's signals are polled: its queues each millisecond, and its metrics
 * pages every 50 ms. Polling costs CPU time and fills some servers' logs, so it is done only while
 * an offline job is beside the service and the policy can use the result. It all runs on the
 * control thread.
 */
#ifndef CONTROL_GOVERNOR_SERVICE_POLLING_H
#define CONTROL_GOVERNOR_SERVICE_POLLING_H

#include "control/governor/service_list.h"

/* Prepares a new service, which polls nothing yet. Free it with service_queues_stop(). */
void service_polling_init(struct governed_service *service);

/* Starts, changes and stops the polling of every service, to fit the jobs and the last snapshot. */
void service_polling_update(struct governor *governor);

/* Returns whether a job that is to be governed shares a GPU with the service. */
bool service_polling_has_jobs(const struct governed_service *service);

#endif
