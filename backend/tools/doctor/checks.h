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

struct check_row {
	const char *name;
	struct finding (*judge)(const struct evidence *evidence);
	unsigned needs;
};

/* Each ends in a row without a name. */
extern const struct check_row checks_of_driver[], checks_of_access[], checks_of_sources[],
	checks_of_process[];

struct doctor_report checks_judge(const struct evidence *evidence);

#endif
