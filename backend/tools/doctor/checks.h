/*
 * The checks of `doctor`. Each is a function from the gathered system_info to a finding, and reads
 * nothing itself, so that tests can try it on any node that they make up. The checks are in four
 * tables, one in each checks_*.c; checks.c runs them and builds the report.
 */
#ifndef TOOLS_DOCTOR_CHECKS_H
#define TOOLS_DOCTOR_CHECKS_H

#include "tools/doctor/finding.h"
#include "tools/doctor/system_info.h"

/* These flags say what a check needs, and what happens to it without that. */
enum check_need {
	NEEDS_LIVE = 1 << 0,	/* with --demo or --root, its state is "unknown" */
	NEEDS_GPUS = 1 << 1,	/* without a GPU, its state is "unknown" */
	NEEDS_PID = 1 << 2,	/* without a pid, it is left out */
	NEEDS_PROCESS = 1 << 3, /* unless the pid is that of a GPU process, it is left out */
};

struct doctor_check {
	const char *name;
	struct finding (*run)(const struct system_info *info);
	unsigned needs; /* flags of enum check_need */
};

/* Each table ends with a row whose name is NULL. */
extern const struct doctor_check checks_driver[], checks_access[], checks_sources[],
	checks_process[];

/* Runs all the checks that apply. Free the result with doctor_report_free(). */
struct doctor_report checks_run(const struct system_info *info);

#endif
