/*
 * The holds that an operator has asked this program for, one for each job, as opposed to the
 * governor's. Each is followed from the request to its end, and every step is reported as an event.
 * All of these functions belong to the control thread.
 */
#ifndef CONTROL_ACTIONS_MANUAL_HOLD_H
#define CONTROL_ACTIONS_MANUAL_HOLD_H

#include "control/actions/hold_plan.h"

enum manual_hold_stage {
	MANUAL_HOLD_PLANNING, /* the planner is checking it, and nothing has been touched */
	MANUAL_HOLD_PLACING,  /* the holders are attaching and suspending */
	MANUAL_HOLD_ACTIVE,
	MANUAL_HOLD_ENDING /* the holders have been asked to resume the job */
};

/* Carries out ACTION_SUSPEND: has the hold planned, and then places it or reports the refusal. */
void manual_hold_request(struct control *control, const struct action *action);
/* Places a hold, unless ours already cover the plan. The hold ends when this program does. */
void manual_hold_begin(struct control *control, const struct hold_plan *plan);

/*
 * The next three act on our holds on any rank of @job, or on all of them if it is NULL.
 *
 * This one ends them, or calls off those that are not placed yet, and returns how many there were.
 * @why is a constant for the event, or NULL if the operator asked.
 */
size_t manual_hold_drop(struct control *control, const struct process *job, const char *why);
/* Starts the time limit of @job's active holds afresh, and returns how many there were. */
size_t manual_hold_renew(struct control *control, const struct process *job);
/*
 * Prepares for resume.c to make the holders of @job leave. resume.c reports the resume, so the
 * holds end without an event of their own.
 */
void manual_hold_give_up(struct control *control, const struct process *job);

/* Ends the holds on jobs that the newest snapshot shows as online, by rules of @roles_version. */
void manual_hold_drop_online(struct control *control, uint64_t roles_version);

/* Lets the active holds outlive this program, until their deadlines. */
void manual_hold_leave_all(struct control *control);
/* Frees the holds just before the holders are destroyed, which is what ends them. */
void manual_hold_forget_all(struct control *control);

size_t manual_hold_count(const struct control *control, enum manual_hold_stage stage);

#endif
