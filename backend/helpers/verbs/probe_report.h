#ifndef HELPERS_VERBS_PROBE_REPORT_H
#define HELPERS_VERBS_PROBE_REPORT_H

#include "helpers/verbs/probe.h"

struct probe_report *probe_report_new(void);
/* Percentiles by nearest rank. It sorts @times_ns, which is NULL if there is only a count. */
struct probe_times probe_report_summarize_times(int64_t *times_ns, size_t count);

#endif
