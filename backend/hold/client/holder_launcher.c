#include "hold/client/holder_launcher.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "base/files.h"
#include "qos/memory.h"

#define REAP_INTERVAL_NS (20 * NS_PER_MS)
#define CLOSE_TIMEOUT_NS NS_PER_S

/* What the worker owns during one run. */
struct launcher_batch {
	int root_fd;
	int root_error; /* an errno value if root_fd could not be had */
	struct launcher_tasks tasks;
};

static void run_batch(void *state)
{
	struct launcher_batch *batch = state;
	struct launcher_task *task;

	STAILQ_FOREACH(task, &batch->tasks, link) {
		if (batch->root_error)
			task->outcome = hold_outcome(HOLD_SYSTEM_ERROR, batch->root_error);
		else
			task->run(task, batch->root_fd);
	}
}

static void free_first_task(struct launcher_tasks *tasks)
{
	struct launcher_task *task = STAILQ_FIRST(tasks);

	STAILQ_REMOVE_HEAD(tasks, link);
	files_close(&task->fd);
	free(task);
}

static void free_batch(void *state)
{
	struct launcher_batch *batch = state;

	while (!STAILQ_EMPTY(&batch->tasks))
		free_first_task(&batch->tasks);
	files_close(&batch->root_fd);
	free(batch);
}

static void reap_children(void *context)
{
	struct holder_launcher *launcher = context;
	size_t left = 0;

	for_each(child, launcher->children, launcher->child_count)
		if (waitpid(*child, NULL, WNOHANG) == 0)
			launcher->children[left++] = *child;
	launcher->child_count = left;
	if (left)
		loop_arm(launcher->loop, &launcher->reap_timer,
			 loop_now_ns(launcher->loop) + REAP_INTERVAL_NS);
}

static void begin_batch(struct holder_launcher *launcher)
{
	struct launcher_batch *batch = launcher->worker.state;

	if (launcher->worker.is_running || STAILQ_EMPTY(&launcher->waiting))
		return;
	batch->root_error = files_ensure_dup(&batch->root_fd, launcher->root_fd) ? 0 : errno;
	STAILQ_CONCAT(&batch->tasks, &launcher->waiting);
	async_read_begin(&launcher->worker, loop_now_ns(launcher->loop), 0);
}

static void finish_batch(void *owner)
{
	struct holder_launcher *launcher = owner;
	struct launcher_batch *batch = launcher->worker.state;
	struct launcher_tasks done = STAILQ_HEAD_INITIALIZER(done);

	/* A finish() may submit a task, which hands the batch to the worker again. */
	STAILQ_CONCAT(&done, &batch->tasks);
	while (!STAILQ_EMPTY(&done)) {
		struct launcher_task *task = STAILQ_FIRST(&done);

		if (task->child)
			*ARRAY_PUSH(launcher->children, launcher->child_count) = task->child;
		if (task->owner)
			task->finish(task->owner, task);
		free_first_task(&done);
	}
	reap_children(launcher);
	begin_batch(launcher);
}

void holder_launcher_init(struct holder_launcher *launcher, struct loop *loop, int root_fd)
{
	static const struct async_read_ops ops = {
		.thread_name = "hold-launcher",
		.run = run_batch,
		.collect = finish_batch,
		.release = free_batch,
	};
	struct launcher_batch *batch = memory_alloc(1, sizeof(*batch));

	*launcher = (struct holder_launcher){
		.loop = loop,
		.root_fd = root_fd,
		.reap_timer = { .handle = reap_children, .context = launcher },
	};
	batch->root_fd = -1;
	STAILQ_INIT(&batch->tasks);
	STAILQ_INIT(&launcher->waiting);
	async_read_init(&launcher->worker, &ops, batch, launcher);
	async_read_collect_on_loop(&launcher->worker, loop);
}

void holder_launcher_close(struct holder_launcher *launcher)
{
	/* Collecting the run in progress begins one more, for the tasks that were waiting. */
	if (!async_read_collect(&launcher->worker, CLOSE_TIMEOUT_NS / 2))
		async_read_collect(&launcher->worker, CLOSE_TIMEOUT_NS / 2);
	async_read_close(&launcher->worker);
	while (!STAILQ_EMPTY(&launcher->waiting))
		free_first_task(&launcher->waiting);
	loop_arm(launcher->loop, &launcher->reap_timer, TIME_NEVER);
	free(launcher->children);
}

void holder_launcher_submit(struct holder_launcher *launcher, struct launcher_task *task)
{
	task->fd = -1;
	STAILQ_INSERT_TAIL(&launcher->waiting, task, link);
	begin_batch(launcher);
}

void holder_launcher_cancel(struct launcher_task **task)
{
	if (*task)
		(*task)->owner = NULL;
	*task = NULL;
}

void holder_launcher_hang_up(const struct holder_launcher *launcher, int *fd)
{
	if (*fd >= 0)
		loop_unwatch(launcher->loop, *fd);
	files_close(fd);
}
