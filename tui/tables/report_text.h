/* Words a report for people: the services, the jobs, their users, the verdicts and the alarms. */
#ifndef TABLES_REPORT_TEXT_H
#define TABLES_REPORT_TEXT_H

#include <stdio.h>

#include "qos/report.h"

void report_text_print(const struct report *report, FILE *out);

#endif
