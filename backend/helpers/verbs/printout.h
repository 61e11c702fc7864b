#ifndef VERBS_PRINTOUT_H
#define VERBS_PRINTOUT_H

#include "probe/probe.h"

/* Writes the report to standard output. */
void printout_write(const struct probe_report *report, bool as_json);

#endif
