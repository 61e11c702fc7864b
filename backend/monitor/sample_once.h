/* Takes one snapshot for a command that only looks at the node, such as `doctor` or `capture`. */
#ifndef MONITOR_SAMPLE_ONCE_H
#define MONITOR_SAMPLE_ONCE_H

#include "qos/monitor.h"

/*
 * Opens a monitor, samples, and closes it again. The caller releases the snapshot. Under
 * MONITOR_REPORT it has rates, which takes a moment longer. Of @settings only the data's origin,
 * the roles, --mqds and --kernels are used, so nothing is held, governed, recorded or fetched.
 */
const struct snapshot *sample_once(const struct settings *settings, enum monitor_mode mode,
				   unsigned details, struct error *error);

#endif
