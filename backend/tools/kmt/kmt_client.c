#include "tools/kmt/kmt_client.h"

#include <errno.h>
#include <string.h>

#include "base/child_message.h"
#include "qos/clock.h"

/* Opening /dev/kfd waits while other GPU processes are torn down, and a preemption may take 9 s. */
#define TIMEOUT_NS (30 * NS_PER_S)

bool kmt_client_start(struct child *helper, const char *mode, const char *argument,
		      struct error *error)
{
	const struct child_options options = {
		.program = KMT_PROGRAM,
		.arguments = { mode, argument },
		.captures_output = true,
		.start_fix = "install gputop-qos again",
	};

	return child_start(helper, &options, error);
}

static bool set_exit_error(const struct child_exit *ending, struct error *error)
{
	if (ending->timed_out)
		return error_set(error, STATUS_FAILED,
				 KMT_PROGRAM " hung and was killed; check dmesg for a hung GPU");
	if (ending->signal)
		return error_set(error, STATUS_FAILED, KMT_PROGRAM " ended by signal %d (%s)",
				 ending->signal, strsignal(ending->signal));
	if (ending->last_line[0])
		return error_set(error, STATUS_FAILED, "%s", ending->last_line);
	return error_set(error, STATUS_FAILED, KMT_PROGRAM " ended with status %d, unasked",
			 ending->status);
}

bool kmt_client_request(struct child *helper, const struct kmt_request *request, void *reply,
			size_t size, struct error *error)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + TIMEOUT_NS;

	if (!helper->pid)
		return error_set(error, STATUS_FAILED, KMT_PROGRAM " has ended");
	/* If the helper has gone, the send fails, and so does the receive, which reports it. */
	if (request)
		child_message_send(helper->fd, request, sizeof(*request));
	ssize_t length = child_message_receive(helper->fd, reply, size, deadline_ns, -1);

	if (length == (ssize_t)size)
		return true;
	bool is_hung = length < 0 && errno == ETIMEDOUT;
	struct child_exit ending = child_stop(helper, is_hung ? 0 : TIMEOUT_NS);

	return set_exit_error(&ending, error);
}

bool kmt_client_stop(struct child *helper, struct error *error)
{
	struct child_exit ending = child_stop(helper, TIMEOUT_NS);

	if (ending.timed_out || ending.signal || ending.status)
		return set_exit_error(&ending, error);
	return true;
}
