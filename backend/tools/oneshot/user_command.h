/* The operator's command, run without a shell as the user behind sudo. */
#ifndef TOOLS_ONESHOT_USER_COMMAND_H
#define TOOLS_ONESHOT_USER_COMMAND_H

#include "base/loop.h"
#include "qos/error.h"

/* Looks up the user, so that a failure comes before anything is held. */
struct user_command *user_command_new(char **program, struct error *error);
void user_command_free(struct user_command *command);

/* From here on, signals that ask us to end are passed on to it. */
void user_command_start(struct user_command *command, struct loop *loop, struct error *error);

/* Its status as a shell reports it, or -1 while it runs. */
int user_command_status(const struct user_command *command);

#endif
