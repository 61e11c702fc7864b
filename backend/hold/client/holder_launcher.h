/*
 * Runs the steps of a hold that can block (reading /proc, starting a holder) on a worker thread,
 * in the order in which they were submitted. The control thread, on which the service's requests
 * wait, then only sends and receives messages. All functions here belong to that thread.
 */
#ifndef HOLD_CLIENT_HOLDER_LAUNCHER_H
#define HOLD_CLIENT_HOLDER_LAUNCHER_H

#include <sys/queue.h>

#include "base/async_read.h"
#include "hold/protocol/message.h"

/* One blocking step. A caller that needs more data puts this first in a larger allocation. */
struct launcher_task {
	/* Runs on the worker, and may use only the task itself. @root_fd is "/". */
	void (*run)(struct launcher_task *task, int root_fd);
	/* Runs on the loop afterwards. To keep the descriptor, it sets the task's fd to -1. */
	void (*finish)(void *owner, struct launcher_task *task);
	void *owner; /* set it to NULL to cancel finish() */

	struct message claim; /* for run(): which process, and what to ask of its holder */

	/* Results of run(): */
	struct hold_outcome outcome;
	int fd;	     /* a connection to a holder, or -1 */
	pid_t child; /* a process for the launcher to reap, or 0 */

	STAILQ_ENTRY(launcher_task) link;
};

STAILQ_HEAD(launcher_tasks, launcher_task);

struct holder_launcher {
	struct loop *loop;
	int root_fd; /* the caller's */
	struct async_read worker;
	struct launcher_tasks waiting; /* for the worker's next run */
	pid_t *children;	       /* not yet reaped */
	size_t child_count;
	struct loop_timer reap_timer;
};

void holder_launcher_init(struct holder_launcher *launcher, struct loop *loop, int root_fd);

/*
 * Gives the submitted tasks a second to run, since one may be a resume that the operator asked for
 * just before quitting. Every task must have been cancelled.
 */
void holder_launcher_close(struct holder_launcher *launcher);

/* Takes over @task, which must come from memory_alloc(), and frees it after finish(). */
void holder_launcher_submit(struct holder_launcher *launcher, struct launcher_task *task);

/* Cancels *@task's finish(), unless *@task is NULL, and makes it NULL. run() still happens. */
void holder_launcher_cancel(struct launcher_task **task);

/* Takes *@fd out of the loop and closes it, unless it is negative, and makes it -1. */
void holder_launcher_hang_up(const struct holder_launcher *launcher, int *fd);

#endif
