/* Which of the node's jobs the governor governs. */
#ifndef CONTROL_GOVERNOR_JOB_LIST_H
#define CONTROL_GOVERNOR_JOB_LIST_H

#include "control/governor/offline_job.h"

#define for_each_ward(item, governor)                                                              \
	for (struct ward * (item) = (governor)->wards; (item); (item) = (item)->next)

/* Attaches and detaches, going by the last snapshot. While the governor is off, only the latter. */
void wards_review(struct governor *governor);
/* Ends the pauses that are over. Returns whether there were any. */
bool wards_end_pauses(struct governor *governor);

/* NULL unless @process belongs to an offline job. */
struct ward *wards_find(const struct governor *governor, const struct process *process);

/* Tells the latency figures whether offline work is held. */
void wards_record_spans(struct governor *governor);

/* Their claims end without a further word. */
void wards_forget_all(struct governor *governor);

#endif
