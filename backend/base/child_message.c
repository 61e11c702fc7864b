#include "base/child_message.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/seqpacket.h"
#include "qos/clock.h"
#include "qos/memory.h"

bool child_message_send(int fd, const void *message, size_t size)
{
	ssize_t sent;

	while ((sent = send(fd, message, size, MSG_NOSIGNAL)) < 0 && errno == EINTR)
		;
	return sent >= 0;
}

/* Returns 0 or an errno value. */
static int wait_until_readable(int fd, int64_t deadline_ns, int cancel_fd)
{
	struct pollfd watches[] = { { .fd = fd, .events = POLLIN },
				    { .fd = cancel_fd, .events = POLLIN } };
	int timeout_ms = clock_timeout_ms(&system_clock, deadline_ns);

	/*
	 * The deadline is checked first, so that a helper that never stops sending still meets it.
	 */
	if (!timeout_ms)
		return ETIMEDOUT;
	int ready = poll(watches, ARRAY_SIZE(watches), timeout_ms);

	if (ready <= 0)
		return ready ? errno : ETIMEDOUT;
	return watches[1].revents ? ECANCELED : 0;
}

ssize_t child_message_receive(int fd, void *message, size_t size, int64_t deadline_ns,
			      int cancel_fd)
{
	int cause;

	do {
		cause = wait_until_readable(fd, deadline_ns, cancel_fd);
		if (cause)
			continue;
		ssize_t length = seqpacket_recv(fd, message, size, MSG_TRUNC);

		if (length > 0 && (size_t)length <= size)
			return length;
		cause = length < 0 ? errno : length ? EMSGSIZE : EPIPE;
	} while (cause == EINTR || cause == EAGAIN);
	errno = cause;
	return -1;
}
