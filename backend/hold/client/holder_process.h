/*
 * Finds, starts and signals holder processes (gputop-qos-hold). These functions read /proc or start
 * a program, so they may block: the control thread runs them through holder_launcher.h.
 */
#ifndef HOLD_CLIENT_HOLDER_PROCESS_H
#define HOLD_CLIENT_HOLDER_PROCESS_H

#include "hold/protocol/message.h"

/* Returns HOLD_OK if this program may hold at all: it is root, in the host's pid namespace. */
struct hold_outcome holder_process_check_caller(void);

/*
 * Finds the holder of @process that has attached to it. Returns HOLD_OK, with a @holder whose pid
 * is 0 if there is none, or HOLD_SYSTEM_ERROR if it could not look. @root_fd is "/".
 */
struct hold_outcome holder_process_find(int root_fd, struct process_id process,
					struct process_id *holder);

/* Returns 1 once @holder has ended and so resumed the queues, 0 before, or a negative errno value.
 */
int holder_process_has_ended(int root_fd, struct process_id holder);

/*
 * Starts a holder for @process, with @claim already waiting on its connection. If @claim is NULL,
 * the new process only repairs @process. On success *@fd is our end of the connection, and *@child
 * is a process that exits as soon as it has detached the holder, and that the caller must reap.
 */
struct hold_outcome holder_process_start(struct process_id process, const struct message *claim,
					 int *fd, pid_t *child);

/* Signals @holder, and never a later process that has been given its pid. */
void holder_process_signal(int root_fd, struct process_id holder, int signal);

#endif
