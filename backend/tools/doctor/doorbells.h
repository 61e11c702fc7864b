/*
 * Checks for `doctor` that each process has mapped a doorbell page for every GPU on which it has
 * queues. A process submits work by writing to that page, so without it the queues are useless.
 * Only /proc/PID/maps is read, never the pages.
 */
#ifndef TOOLS_DOCTOR_DOORBELLS_H
#define TOOLS_DOCTOR_DOORBELLS_H

#include "tools/doctor/system_info.h"

/*
 * Looks at process @pid, or at every GPU process if that is 0. Reading the map of a process that is
 * stuck in the driver can hang, so each read runs on a worker thread. The search ends at the first
 * read that takes longer than @timeout_ns.
 */
struct doorbell_info doorbells_find(int root_fd, const struct snapshot *snapshot, pid_t pid,
				    int64_t timeout_ns);

#endif
