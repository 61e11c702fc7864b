/*
 * Judges whether any user could make a process of their own fit an online MATCH. Such a process
 * would never be held, and the governor would hold other jobs for it.
 */
#ifndef CONTROL_ROLES_IMITATION_H
#define CONTROL_ROLES_IMITATION_H

#include "control/roles/match.h"

/* Returns how a user could fit @match, as "cause; fix", or NULL if none can. */
const char *imitation_explain_risk(const struct match *match, const struct system_units *units);

#endif
