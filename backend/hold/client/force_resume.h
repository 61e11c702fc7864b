/*
 * What `resume` does: ends every hold on some processes, whoever made it. It signals their holders
 * (TERM, and KILL if that is not enough) and then has each process repaired. It uses no socket and
 * no file of ours, so that it works when all else has failed. It belongs to the control thread.
 */
#ifndef HOLD_CLIENT_FORCE_RESUME_H
#define HOLD_CLIENT_FORCE_RESUME_H

#include "hold/client/holder_launcher.h"
#include "hold/client/holders.h"

LIST_HEAD(force_resume_list, force_resume);

/* Adds a resume to @list. When it is over it calls @done, leaves the list and frees itself. */
void force_resume_start(struct force_resume_list *list, struct holder_launcher *launcher,
			const struct process_id *processes, size_t count, holders_released_fn *done,
			void *context);

/* Abandons a resume without calling @done. Its first signals are still sent. */
void force_resume_free(struct force_resume *resume);

#endif
