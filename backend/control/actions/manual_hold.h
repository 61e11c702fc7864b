/* This program's claims, one for each job, from placing to their end. */
#ifndef CONTROL_ACTIONS_MANUAL_HOLD_H
#define CONTROL_ACTIONS_MANUAL_HOLD_H

#include "control/actions/hold_plan.h"

enum placement_stage {
	PLACEMENT_PLACING,
	PLACEMENT_STANDING,
	PLACEMENT_ENDING
};

/* Does nothing new if our claims already cover the plan. The claim ends with this program. */
void placement_begin(struct control *control, const struct plan *plan);

/*
 * These act on our claims on any rank of @job, or on all of them if it is NULL, and return how
 * many there were.
 */
size_t placement_drop(struct control *control, const struct process *job, const char *why);
size_t placement_renew(struct control *control, const struct process *job);
/* Their holders are about to be told to leave, which is reported elsewhere. */
void placement_give_up(struct control *control, const struct process *job);

/* Lets standing claims outlive this program, until their deadlines. */
void placement_leave_all(struct control *control);
/* For when the holders are destroyed, which ends the claims. */
void placement_forget_all(struct control *control);

size_t placement_count(const struct control *control, enum placement_stage stage);

#endif
