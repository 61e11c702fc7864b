/* Sums up for each service how the SLOs of its latency series stand. */
#ifndef CONTROL_SERVICES_SERVICE_SLOS_H
#define CONTROL_SERVICES_SERVICE_SLOS_H

#include "snapshot/draft.h"

/* Sets slo_met and worst_slo, and reports in the source "slo" an SLO that nothing measures. */
void service_slos_fill(struct snapshot *draft);

#endif
