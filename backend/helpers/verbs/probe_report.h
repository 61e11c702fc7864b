/* Allocates the report of `rdma-probe`, computes its percentiles, and defines its JSON. */
#ifndef HELPERS_VERBS_PROBE_REPORT_H
#define HELPERS_VERBS_PROBE_REPORT_H

#include "helpers/verbs/probe.h"

/* Returns an empty report, for probe_report_free(). */
struct probe_report *probe_report_new(void);
/* Sorts @times_ns and returns its percentiles. A server has no times, and passes NULL. */
struct probe_times probe_report_summarize_times(int64_t *times_ns, size_t count);

#endif
