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

/* What the planner thread owns during a run, and frees itself if it has been abandoned. */
struct planner_run {
	struct planner_input input;
	struct planner_task *task;
	int niceness; /* the program's own */
};

struct planner {
	struct loop *loop;
	const struct snapshot *const *newest_snapshot;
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
	planner->run->input.snapshot = snapshot_retain(*planner->newest_snapshot);
	async_read_begin(&planner->worker, loop_now_ns(planner->loop), 0);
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

struct planner *planner_open(const struct source_context *context, struct loop *loop,
			     struct roles *roles, const struct snapshot *const *snapshot,
			     struct error *error)
{
	static const struct async_read_ops ops = {
		.thread_name = "planner",
		.run = run_task,
		.collect = finish_task,
		.release = free_run,
	};
	int root_fd = context->is_live ? fcntl(context->root_fd, F_DUPFD_CLOEXEC, 0) : -1;

	if (context->is_live && root_fd < 0) {
		error_set(error, STATUS_FAILED, "cannot open /: %s", strerror(errno));
		return NULL;
	}
	struct planner *planner = memory_alloc(1, sizeof(*planner));

	planner->loop = loop;
	planner->newest_snapshot = snapshot;
	TAILQ_INIT(&planner->waiting);
	planner->run = memory_alloc(1, sizeof(*planner->run));
	*planner->run = (struct planner_run){
		.input = { .context = { .root_fd = root_fd, .is_live = context->is_live },
			   .roles = roles_retain(roles) },
		.niceness = getpriority(PRIO_PROCESS, 0),
	};
	async_read_init(&planner->worker, &ops, planner->run, planner);
	async_read_collect_on_loop(&planner->worker, loop);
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

bool planner_is_idle(const struct planner *planner)
{
	return !planner->running;
}
