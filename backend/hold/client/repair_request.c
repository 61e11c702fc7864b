#include "hold/client/repair_request.h"

#include <errno.h>
#include <poll.h>

#include "hold/client/holder_process.h"
#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"

#define TIMEOUT_NS (30 * NS_PER_S)

void repair_request_forget(struct repair_request *repair)
{
	if (!repair->running)
		return;
	holder_launcher_cancel(&repair->start_task);
	holder_launcher_hang_up(repair->launcher, &repair->fd);
	loop_arm(repair->launcher->loop, &repair->timeout, TIME_NEVER);
	repair->running = false;
}

static void finish_repair(void *context)
{
	struct repair_request *repair = context;

	repair_request_forget(repair);
	repair->done(repair->context);
}

/* A repair takes effect only as the repairing process exits, so we wait for its hangup. */
static void receive_result(void *context)
{
	struct repair_request *repair = context;
	struct message message;
	int error = hold_socket_receive(repair->fd, &message);

	if (!error) {
		repair->outcome = message.outcome;
		repair->repaired = message.touched;
	} else if (error == -EBADMSG) {
		repair->outcome = hold_outcome(HOLD_OTHER_VERSION, 0);
	} else if (error == -EPIPE) {
		finish_repair(repair);
	}
}

static void start_repair_process(struct launcher_task *task, int root_fd)
{
	(void)root_fd;
	task->outcome = holder_process_start(task->claim.process, NULL, &task->fd, &task->child);
}

static void on_started(void *owner, struct launcher_task *task)
{
	struct repair_request *repair = owner;

	repair->start_task = NULL;
	if (task->outcome.cause) {
		repair->outcome = task->outcome;
		finish_repair(repair);
		return;
	}
	repair->fd = task->fd;
	task->fd = -1;
	loop_watch(repair->launcher->loop, repair->fd, POLLIN, receive_result, repair);
}

void repair_request_start(struct repair_request *repair, struct holder_launcher *launcher,
			  struct process_id process, loop_handler *done, void *context)
{
	struct launcher_task *task = memory_alloc(1, sizeof(*task));

	*task = (struct launcher_task){
		.run = start_repair_process,
		.finish = on_started,
		.owner = repair,
		.claim.process = process,
	};
	*repair = (struct repair_request){
		.running = true,
		.outcome = hold_outcome(HOLD_NO_ANSWER, 0),
		.launcher = launcher,
		.start_task = task,
		.fd = -1,
		.timeout = { .handle = finish_repair, .context = repair },
		.done = done,
		.context = context,
	};
	loop_arm(launcher->loop, &repair->timeout, loop_now_ns(launcher->loop) + TIMEOUT_NS);
	holder_launcher_submit(launcher, task);
}
