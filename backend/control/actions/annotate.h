/* Lays roles and everybody's holds over the processes of a snapshot. */
#ifndef CONTROL_ACTIONS_OVERLAY_H
#define CONTROL_ACTIONS_OVERLAY_H

#include "control/actions/state.h"

/* Someone else's claim that keeps the process suspended, or NULL. */
const struct hold_claim *overlay_foreign_claim(const struct hold_status *status);

#endif
