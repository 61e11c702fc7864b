/*
 * Turns the latencies that are new in a snapshot into an event for a service's policy. A snapshot
 * has only each series' count, p50 and p99, so the requests that missed the SLO are estimated.
 */
#ifndef CONTROL_GOVERNOR_SERVICE_LATENCIES_H
#define CONTROL_GOVERNOR_SERVICE_LATENCIES_H

#include "control/governor/service_list.h"

/* Feeds the policy, if @snapshot has new samples of a metric for which the service has an SLO. */
void service_latencies_feed(struct governed_service *service, const struct snapshot *snapshot);

#endif
