/*
 * Resumes jobs by force: it ends their holds, whichever program made them, and repairs a job that
 * is stuck in the driver. The holders' client does the work, and this file reports the results as
 * events. (Ending only a hold of our own is manual_hold_drop().) It all runs on the control thread.
 */
#ifndef CONTROL_ACTIONS_RESUME_H
#define CONTROL_ACTIONS_RESUME_H

#include "control/actions/control.h"

/*
 * Starts resuming every rank of @job, which is in control's snapshot, or every GPU process if it is
 * NULL. It does nothing if that job is already being resumed, as when two of its ranks are named.
 */
void resume_begin(struct control *control, const struct process *job);

/* Returns a new snapshot with the names of the processes in @unnamed. The caller releases it. */
typedef const struct snapshot *resume_describe_fn(void *context, const struct snapshot *unnamed);

/*
 * Starts resuming every process of a snapshot that has no names. Only when that is done is
 * @describe called, for the names in the report.
 */
void resume_begin_unnamed(struct control *control, resume_describe_fn *describe, void *context);

/* Returns whether some resume has not been reported yet. */
bool resume_is_pending(const struct control *control);

/* Frees the pending resumes just before the holders are destroyed. */
void resume_forget_all(struct control *control);

#endif
