/* This program's claims, one for each job, from placing to their end. */
#ifndef CONTROL_ACTIONS_MANUAL_HOLD_H
#define CONTROL_ACTIONS_MANUAL_HOLD_H

#include "control/actions/hold_plan.h"

enum manual_hold_stage {
	MANUAL_HOLD_PLACING,
	MANUAL_HOLD_ACTIVE,
	MANUAL_HOLD_ENDING
};

/* Does nothing new if our claims already cover the plan. The claim ends with this program. */
void manual_hold_begin(struct control *control, const struct hold_plan *plan);

/*
 * These act on our claims on any rank of @job, or on all of them if it is NULL, and return how
 * many there were.
 */
size_t manual_hold_drop(struct control *control, const struct process *job, const char *why);
size_t manual_hold_renew(struct control *control, const struct process *job);
/* Their holders are about to be told to leave, which is reported elsewhere. */
void manual_hold_give_up(struct control *control, const struct process *job);

/* Lets standing claims outlive this program, until their deadlines. */
void manual_hold_leave_all(struct control *control);
/* For when the holders are destroyed, which ends the claims. */
void manual_hold_forget_all(struct control *control);

size_t manual_hold_count(const struct control *control, enum manual_hold_stage stage);

#endif
