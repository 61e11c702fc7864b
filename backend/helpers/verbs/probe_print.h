/* Prints the report of `rdma-probe`, as a table or as JSON. */
#ifndef HELPERS_VERBS_PROBE_PRINT_H
#define HELPERS_VERBS_PROBE_PRINT_H

#include "helpers/verbs/probe.h"

/* Writes the report to standard output. */
void probe_print_report(const struct probe_report *report, bool as_json);

#endif
