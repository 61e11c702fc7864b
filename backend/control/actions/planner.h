/*
 * A worker thread with a queue of tasks, which keeps file access and regular expressions off the
 * control thread. The control thread queues tasks, the worker runs them one at a time in that
 * order, and each result is handled back on the control thread, to which all of these functions
 * belong.
 *
 * Control has two such workers. The "planner" thread plans holds and changes roles, so a user's
 * regex or a hung file system can block it for any time. The "inspector" thread makes only the few
 * reads of /proc and /run that a resume needs, so a blocked planner cannot keep a job held.
 */
#ifndef CONTROL_ACTIONS_PLANNER_H
#define CONTROL_ACTIONS_PLANNER_H

#include <sys/queue.h>

#include "control/actions/control.h"

/* All that a task may use while it runs. It stays valid even if the planner is closed meanwhile. */
struct planner_input {
	struct source_context context; /* only root_fd and is_live are set */
	struct roles *roles;
	const struct snapshot *snapshot; /* the newest one at the start of the run */
};

/* This is the first member of a task's own struct, which is one heap block that the planner frees.
 */
struct planner_task {
	/* Runs on the worker thread, and may touch only the task and @input. */
	void (*run)(struct planner_task *task, const struct planner_input *input);
	/* Handles the result on the control thread. */
	void (*finish)(struct planner_task *task, const struct planner_input *input);
	/* If set, this is called in place of finish() when the planner closes first. */
	void (*abort)(struct planner_task *task);
	TAILQ_ENTRY(planner_task) link;
};

/* The thread, which is called @name, starts with the first task. */
struct planner *planner_open(const char *name, const struct control *control, struct error *error);
/* Drops the unfinished tasks, and does not wait for the one that is running. */
void planner_close(struct planner *planner);

/* Takes over @task. Its finish() is never called before this returns. */
void planner_add(struct planner *planner, struct planner_task *task);
/* Makes sure that the finish() of @task, which has not been called yet, never is. */
void planner_cancel(struct planner *planner, struct planner_task *task);

/* Waits for every task, and finishes each on the calling thread. */
void planner_drain(struct planner *planner);

/* Returns whether every task has finished. */
bool planner_is_idle(const struct planner *planner);

#endif
