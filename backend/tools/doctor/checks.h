/* Each check is a pure function of the evidence. */
#ifndef TOOLS_DOCTOR_CHECKS_H
#define TOOLS_DOCTOR_CHECKS_H

#include "tools/doctor/finding.h"
#include "tools/doctor/system_info.h"

enum check_need {
	NEEDS_LIVE = 1 << 0,
	NEEDS_GPUS = 1 << 1,	/* a snapshot with at least one */
	NEEDS_PID = 1 << 2,	/* left out without it */
	NEEDS_PROCESS = 1 << 3, /* left out unless the pid is a GPU process's */
};

struct doctor_check {
	const char *name;
	struct finding (*judge)(const struct system_info *info);
	unsigned needs;
};

/* Each ends in a row without a name. */
extern const struct doctor_check checks_driver[], checks_access[], checks_sources[],
	checks_process[];

struct doctor_report checks_run(const struct system_info *info);

#endif
