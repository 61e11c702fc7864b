/*
 * Decides which GPU processes are one job, by joining those that share a link (job_links.h), and
 * gives each its rank. The cost is n log n in the number of processes.
 */
#ifndef NODE_PROCESS_JOB_GROUPS_H
#define NODE_PROCESS_JOB_GROUPS_H

#include "node/process/job_links.h"

/*
 * Sets launcher_pid, rank and world_size in each of the @count @processes, whose links are at the
 * same index of @links. A job's launcher_pid is its oldest starter or member.
 */
void job_groups_assign(struct process *processes, const struct job_links *links, size_t count);

#endif
