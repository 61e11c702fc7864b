/* Finds doorbell pages in processes' memory maps. It never reads the pages. */
#ifndef TOOLS_DOCTOR_DOORBELLS_H
#define TOOLS_DOCTOR_DOORBELLS_H

#include "tools/doctor/system_info.h"

/* @pid is 0 for every GPU process. It ends at the first map that outlasts @timeout_ns. */
struct doorbell_info doorbells_find(int root_fd, const struct snapshot *snapshot, pid_t pid,
				    int64_t timeout_ns);

#endif
