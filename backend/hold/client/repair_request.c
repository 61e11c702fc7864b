#include "hold/client/repair_request.h"

#include <errno.h>
#include <poll.h>

#include "hold/protocol/hold_socket.h"

#define PATIENCE_NS (30 * NS_PER_S)

void rescue_forget(struct rescue *rescue)
{
	if (!rescue->running)
		return;
	program_hang_up(rescue->program, &rescue->fd);
	loop_arm(rescue->program->loop, &rescue->timer, TIME_NEVER);
	rescue->running = false;
}

static void finish(void *context)
{
	struct rescue *rescue = context;

	rescue_forget(rescue);
	rescue->done(rescue->context);
}

/* A repair takes effect as the program exits, so its hangup is the end. */
static void receive(void *context)
{
	struct rescue *rescue = context;
	struct message message;
	int error = channel_receive(rescue->fd, &message);

	if (!error) {
		rescue->outcome = message.outcome;
		rescue->repaired = message.touched;
	} else if (error == -EBADMSG) {
		rescue->outcome = hold_outcome(HOLD_OTHER_VERSION, 0);
	} else if (error == -EPIPE) {
		finish(rescue);
	}
}

void rescue_start(struct rescue *rescue, struct program *program, struct process_id process,
		  loop_handler *done, void *context)
{
	int64_t due_ns = loop_now_ns(program->loop);

	*rescue = (struct rescue){
		.running = true,
		.program = program,
		.fd = -1,
		.timer = { .handle = finish, .context = rescue },
		.done = done,
		.context = context,
	};
	rescue->outcome = program_start(program, process, NULL, &rescue->fd);
	if (!rescue->outcome.cause) {
		rescue->outcome = hold_outcome(HOLD_NO_ANSWER, 0);
		loop_watch(program->loop, rescue->fd, POLLIN, receive, rescue);
		due_ns += PATIENCE_NS;
	}
	loop_arm(program->loop, &rescue->timer, due_ns);
}
