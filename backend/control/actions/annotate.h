/* Lays roles and everybody's holds over the processes of a snapshot. */
#ifndef CONTROL_ACTIONS_ANNOTATE_H
#define CONTROL_ACTIONS_ANNOTATE_H

#include "control/actions/control_private.h"

/* Someone else's claim that keeps the process suspended, or NULL. */
const struct hold_claim *annotate_foreign_claim(const struct hold_status *status);

#endif
