/* Ends holds, whoever made them, and repairs jobs that are stuck in the driver. */
#ifndef CONTROL_ACTIONS_RESUME_H
#define CONTROL_ACTIONS_RESUME_H

#include "control/actions/control_private.h"

/* For every rank of @job, or every GPU process if it is NULL. Once is enough while under way. */
void resume_begin(struct control *control, const struct process *job);

/* For when the holders are destroyed. */
void resume_forget_all(struct control *control);

#endif
