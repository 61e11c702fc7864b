/* Which of the node's jobs the governor governs. */
#ifndef CONTROL_GOVERNOR_JOB_LIST_H
#define CONTROL_GOVERNOR_JOB_LIST_H

#include "control/governor/offline_job.h"

#define for_each_job(item, governor)                                                               \
	for (struct offline_job * (item) = TAILQ_FIRST(&(governor)->jobs); (item);                 \
	     (item) = TAILQ_NEXT(item, link))

/* Attaches and detaches, going by the last snapshot. While the governor is off, only the latter. */
void job_list_update(struct governor *governor);
/* Ends the pauses that are over. Returns whether there were any. */
bool job_list_end_pauses(struct governor *governor);

/* NULL unless @process belongs to an offline job. */
struct offline_job *job_list_find(const struct governor *governor, const struct process *process);

/* Tells the latency figures whether offline work is held. */
void job_list_record_hold_state(struct governor *governor);

/* Their claims end without a further word. */
void job_list_free(struct governor *governor);

#endif
