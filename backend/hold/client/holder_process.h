/* Finding, starting and signalling gputop-qos-hold. */
#ifndef HOLD_CLIENT_HOLDER_PROCESS_H
#define HOLD_CLIENT_HOLDER_PROCESS_H

#include <stddef.h>

#include "base/loop.h"
#include "hold/protocol/message.h"

struct holder_launcher {
	struct loop *loop;
	int root_fd;
	pid_t *children; /* which exit as soon as they have detached a holder */
	size_t child_count;
	struct loop_timer reaper;
};

void holder_process_init(struct holder_launcher *launcher, struct loop *loop);
void holder_process_finish(struct holder_launcher *launcher);

/* Whether this process is in a position to act at all. */
struct hold_outcome holder_process_check_caller(void);

/*
 * Who traces the process: HOLD_OK with its holder, whose pid is 0 if there is none; HOLD_TRACED; or
 * HOLD_NO_PROCESS. The start time is compared only if there is a tracer. From any thread.
 */
struct hold_outcome holder_process_find(const struct holder_launcher *launcher,
					struct process_id process, struct process_id *holder);

/* Sets *@fd to a connection to a new holder, on which @claim waits. Without one, it only repairs.
 */
struct hold_outcome holder_process_start(struct holder_launcher *launcher,
					 struct process_id process, const struct message *claim,
					 int *fd);

/* Does nothing if that holder is gone. */
void holder_process_signal(const struct holder_launcher *launcher, struct process_id holder,
			   int signal);

/* Unwatches and closes *@fd unless it is negative, and makes it so. */
void holder_process_hang_up(const struct holder_launcher *launcher, int *fd);

#endif
