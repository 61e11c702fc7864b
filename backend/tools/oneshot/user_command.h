/* The operator's command, run without a shell as the user behind sudo. */
#ifndef TOOLS_ONESHOT_USER_COMMAND_H
#define TOOLS_ONESHOT_USER_COMMAND_H

#include "base/loop.h"
#include "qos/error.h"

/* Looks up the user, so that a failure comes before anything is held. */
struct child *child_new(char **program, struct error *error);
void child_free(struct child *child);

/* From here on, signals that ask us to end are passed on to it. */
void child_start(struct child *child, struct loop *loop, struct error *error);

/* Its status as a shell reports it, or -1 while it runs. */
int child_status(const struct child *child);

#endif
