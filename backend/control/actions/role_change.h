/*
 * Changes roles on behalf of the control thread. A change writes a file in /run and may run regular
 * expressions, so it is a task of the planner. That also keeps the order: a hold that is asked for
 * after a change is planned under the new roles.
 *
 * control_infer_online(), which control.h declares, is implemented here too.
 */
#ifndef CONTROL_ACTIONS_ROLE_CHANGE_H
#define CONTROL_ACTIONS_ROLE_CHANGE_H

#include "control/actions/control.h"

/* Carries out ACTION_SET_ROLE, for the target's whole job unless @action says only. */
void role_change_request(struct control *control, const struct action *action);

#endif
