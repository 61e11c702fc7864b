/*
 * The source that adds to each process of a snapshot its role, and the hold on it, whichever
 * program made that hold. It runs on the sampling thread, after the sources that list and name the
 * processes.
 */
#ifndef CONTROL_ACTIONS_ANNOTATE_H
#define CONTROL_ACTIONS_ANNOTATE_H

#include "control/actions/control.h"

/* @control must outlive the source. */
struct source *annotate_source_open(struct control *control);

/* Returns a claim of another program's that keeps the process suspended, or NULL. */
const struct hold_claim *annotate_foreign_claim(const struct hold_status *status);

#endif
