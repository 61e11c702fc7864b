/*
 * The thread that does the control thread's slow work: whatever reads or writes the role files,
 * runs a regular expression, or examines a job in /proc before a hold. The control thread queues
 * tasks, the planner runs them one at a time in that order, and each result is handled back on the
 * control thread. A resume is never a task, so a planner that hangs cannot keep a job held.
 *
 * All of these functions belong to the control thread.
 */
#ifndef CONTROL_ACTIONS_PLANNER_H
#define CONTROL_ACTIONS_PLANNER_H

#include <sys/queue.h>

#include "base/loop.h"
#include "control/roles/roles.h"

/* All that a task may use while it runs. It stays valid even if the planner is closed meanwhile. */
struct planner_input {
	struct source_context context; /* only root_fd and is_live are set */
	struct roles *roles;
	const struct snapshot *snapshot; /* the newest one at the start of the run */
};

/* This is the first member of a task's own struct, which is one heap block that the planner frees.
 */
struct planner_task {
	/* Runs on the planner thread, and may touch only the task and @input. */
	void (*run)(struct planner_task *task, const struct planner_input *input);
	/* Handles the result on the control thread. */
	void (*finish)(struct planner_task *task, const struct planner_input *input);
	/* If set, this is called in place of finish() when the planner closes first. */
	void (*abort)(struct planner_task *task);
	TAILQ_ENTRY(planner_task) link;
};

/* *@snapshot is read each time a task starts. The thread starts with the first task. */
struct planner *planner_open(const struct source_context *context, struct loop *loop,
			     struct roles *roles, const struct snapshot *const *snapshot,
			     struct error *error);
/* Drops the unfinished tasks, and does not wait for the one that is running. */
void planner_close(struct planner *planner);

/* Takes over @task. Its finish() is never called before this returns. */
void planner_add(struct planner *planner, struct planner_task *task);
/* Makes sure that the finish() of @task, which has not been called yet, never is. */
void planner_cancel(struct planner *planner, struct planner_task *task);

/* Returns whether every task has finished. */
bool planner_is_idle(const struct planner *planner);

#endif
