#include "hold/client/repair_request.h"

#include <errno.h>
#include <poll.h>

#include "hold/protocol/hold_socket.h"

#define TIMEOUT_NS (30 * NS_PER_S)

void repair_request_forget(struct repair_request *repair)
{
	if (!repair->running)
		return;
	holder_process_hang_up(repair->launcher, &repair->fd);
	loop_arm(repair->launcher->loop, &repair->timer, TIME_NEVER);
	repair->running = false;
}

static void finish(void *context)
{
	struct repair_request *repair = context;

	repair_request_forget(repair);
	repair->done(repair->context);
}

/* A repair takes effect as the program exits, so its hangup is the end. */
static void receive(void *context)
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
		finish(repair);
	}
}

void repair_request_start(struct repair_request *repair, struct holder_launcher *launcher,
			  struct process_id process, loop_handler *done, void *context)
{
	int64_t due_ns = loop_now_ns(launcher->loop);

	*repair = (struct repair_request){
		.running = true,
		.launcher = launcher,
		.fd = -1,
		.timer = { .handle = finish, .context = repair },
		.done = done,
		.context = context,
	};
	repair->outcome = holder_process_start(launcher, process, NULL, &repair->fd);
	if (!repair->outcome.cause) {
		repair->outcome = hold_outcome(HOLD_NO_ANSWER, 0);
		loop_watch(launcher->loop, repair->fd, POLLIN, receive, repair);
		due_ns += TIMEOUT_NS;
	}
	loop_arm(launcher->loop, &repair->timer, due_ns);
}
