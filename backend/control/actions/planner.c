#include "control/actions/planner.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/async_read.h"
#include "base/files.h"
#include "qos/memory.h"

/* What the worker thread owns during a run, and frees itself if it has been abandoned. */
struct planner_run {
	struct planner_input input;
	struct planner_task *task;
	int niceness; /* the program's own */
};

struct planner {
	const struct control *control;
	struct async_read_ops ops;
	TAILQ_HEAD(, planner_task) waiting;
	struct async_read worker;
	struct planner_run *run;
	struct planner_task *running; /* NULL between tasks */
	bool is_cancelled;	      /* nobody wants the result of the running task */
};

static void run_task(void *state)
{
	struct planner_run *run = state;

	/* The gate raises the control thread's priority, which this thread may have inherited. */
	setpriority(PRIO_PROCESS, (id_t)syscall(SYS_gettid), run->niceness);
	run->task->run(run->task, &run->input);
}

static void free_task(struct planner_run *run)
{
	free(run->task);
	snapshot_release(run->input.snapshot);
	run->task = NULL;
	run->input.snapshot = NULL;
}

static void free_run(void *state)
{
	struct planner_run *run = state;

	free_task(run);
	roles_release(run->input.roles);
	files_close(&run->input.context.root_fd);
	free(run);
}

static void start_next_task(struct planner *planner)
{
	struct planner_task *task = TAILQ_FIRST(&planner->waiting);

	if (planner->running || !task)
		return;
	TAILQ_REMOVE(&planner->waiting, task, link);
	planner->running = planner->run->task = task;
	planner->is_cancelled = false;
	planner->run->input.snapshot = snapshot_retain(control_snapshot(planner->control));
	async_read_begin(&planner->worker, loop_now_ns(control_loop(planner->control)), 0);
}

static void finish_task(void *owner)
{
	struct planner *planner = owner;

	if (!planner->is_cancelled)
		planner->running->finish(planner->running, &planner->run->input);
	free_task(planner->run);
	planner->running = NULL;
	start_next_task(planner);
}

struct planner *planner_open(const char *name, const struct control *control, struct error *error)
{
	const struct source_context *context = control_context(control);
	int root_fd = context->is_live ? fcntl(context->root_fd, F_DUPFD_CLOEXEC, 0) : -1;

	if (context->is_live && root_fd < 0) {
		error_set(error, STATUS_FAILED,
			  "cannot open /: %s; raise the limit on open files (ulimit -n)",
			  strerror(errno));
		return NULL;
	}
	struct planner *planner = memory_alloc(1, sizeof(*planner));

	planner->control = control;
	planner->ops = (struct async_read_ops){
		.thread_name = name, .run = run_task, .collect = finish_task, .release = free_run
	};
	TAILQ_INIT(&planner->waiting);
	planner->run = memory_alloc(1, sizeof(*planner->run));
	*planner->run = (struct planner_run){
		.input = { .context = { .root_fd = root_fd, .is_live = context->is_live },
			   .roles = roles_retain(control_roles(control)) },
		.niceness = getpriority(PRIO_PROCESS, 0),
	};
	async_read_init(&planner->worker, &planner->ops, planner->run, planner);
	async_read_collect_on_loop(&planner->worker, control_loop(control));
	return planner;
}

void planner_close(struct planner *planner)
{
	if (planner->running && !planner->is_cancelled && planner->running->abort)
		planner->running->abort(planner->running);
	async_read_close(&planner->worker);
	for (struct planner_task *task = TAILQ_FIRST(&planner->waiting), *next; task; task = next) {
		next = TAILQ_NEXT(task, link);
		if (task->abort)
			task->abort(task);
		free(task);
	}
	free(planner);
}

void planner_add(struct planner *planner, struct planner_task *task)
{
	TAILQ_INSERT_TAIL(&planner->waiting, task, link);
	start_next_task(planner);
}

void planner_cancel(struct planner *planner, struct planner_task *task)
{
	if (task == planner->running) {
		planner->is_cancelled = true;
		return;
	}
	TAILQ_REMOVE(&planner->waiting, task, link);
	free(task);
}

void planner_drain(struct planner *planner)
{
	while (planner->running)
		async_read_collect(&planner->worker, NS_PER_S);
}

bool planner_is_idle(const struct planner *planner)
{
	return !planner->running;
}
