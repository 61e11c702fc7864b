/*
 * The helper's `drain` mode: it keeps a latency FIFO open after gputop-qos has gone, however it
 * went, because a service that writes to a FIFO without a reader gets SIGPIPE.
 *
 * While its parent lives and reads, each such helper holds a shared lock on the FIFO. So a
 * draining helper can tell that a new gputop-qos has taken over, and exits.
 */
#include <errno.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include "helpers/net/modes.h"
#include "qos/error.h"

#define POLL_INTERVAL_MS 200
#define READ_BYTES 65536

/*
 * Holds the shared lock until the parent has gone. If the lock is busy, it tries each millisecond.
 */
static void wait_for_parent(int parent_fd, int fifo_fd)
{
	struct pollfd parent = { .fd = parent_fd, .events = POLLRDHUP };

	while (poll(&parent, 1, flock(fifo_fd, LOCK_SH | LOCK_NB) ? 1 : -1) <= 0)
		;
	flock(fifo_fd, LOCK_UN);
}

static bool has_successor(int fifo_fd)
{
	bool is_locked = flock(fifo_fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;

	flock(fifo_fd, LOCK_UN);
	return is_locked;
}

int drain_run(int parent_fd, int fifo_fd)
{
	struct pollfd fifo = { .fd = fifo_fd, .events = POLLIN };
	char bytes[READ_BYTES];

	wait_for_parent(parent_fd, fifo_fd);
	while (!has_successor(fifo_fd)) {
		ssize_t got = read(fifo_fd, bytes, sizeof(bytes));

		if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
			break;
		poll(&fifo, 1, POLL_INTERVAL_MS);
	}
	return STATUS_DONE;
}
