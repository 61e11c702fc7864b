/*
 * Runs the COMMAND of `gputop-qos suspend PID -- COMMAND`, for whose duration the jobs are held. No
 * shell reads it, and under sudo it runs as the user who called sudo, not as root.
 */
#ifndef TOOLS_ONESHOT_USER_COMMAND_H
#define TOOLS_ONESHOT_USER_COMMAND_H

#include "base/loop.h"
#include "qos/error.h"

/* Prepares the command and looks up its user, so that a failure comes before anything is held. */
struct user_command *user_command_new(char **program, struct error *error);
void user_command_free(struct user_command *command);

/*
 * Starts the command. From here on, @loop passes to it the signals that would end us. If it cannot
 * be started, @error says why and its status is 126 or 127.
 */
void user_command_start(struct user_command *command, struct loop *loop, struct error *error);

/* Returns its exit status as a shell would report it, or -1 while it runs. */
int user_command_status(const struct user_command *command);

#endif
