#ifndef MONITOR_SAMPLE_ONCE_H
#define MONITOR_SAMPLE_ONCE_H

#include "qos/monitor.h"

/*
 * One snapshot of the node, with rates under MONITOR_REPORT. Of @settings only the data's origin,
 * the roles and --mqds count, so nothing is governed, recorded or fetched.
 */
const struct snapshot *sample_once(const struct settings *settings, enum monitor_mode mode,
				   unsigned details, struct error *error);

#endif
