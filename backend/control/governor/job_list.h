/*
 * The governor's list of the node's offline jobs. It compares the list with each snapshot, and
 * decides which jobs to govern: those that are wholly offline and share a GPU with a protected
 * service. It all runs on the control thread.
 */
#ifndef CONTROL_GOVERNOR_JOB_LIST_H
#define CONTROL_GOVERNOR_JOB_LIST_H

#include "control/governor/offline_job.h"

/* The body must not remove @item from the list. */
#define for_each_job(item, governor)                                                               \
	for (struct offline_job * (item) = TAILQ_FIRST(&(governor)->jobs); (item);                 \
	     (item) = TAILQ_NEXT(item, link))

/* Adds, attaches, detaches and removes jobs to fit the last snapshot. If off, it attaches none. */
void job_list_update(struct governor *governor);
/* Ends the pauses that are over. Returns whether there were any. */
bool job_list_end_pauses(struct governor *governor);

/* Returns the listed job to which @process belongs, or NULL. */
struct offline_job *job_list_find(const struct governor *governor, const struct process *process);

/* Suspends and resumes the attached jobs as the services on their GPUs have decided. */
void job_list_apply_decisions(struct governor *governor);
/* Records whether the governed jobs are suspended, so that latencies can be split by that. */
void job_list_record_hold_state(struct governor *governor);

/* Frees every job and ends its claim. No callback follows. */
void job_list_free(struct governor *governor);

#endif
