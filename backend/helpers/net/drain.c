/*
 * The mode that keeps a FIFO open after gputop-qos has gone, however it went, since a service that
 * writes to a FIFO without a reader gets SIGPIPE. A shared lock marks a gputop-qos that still
 * reads.
 */
#include <errno.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include "helpers/net/modes.h"
#include "qos/error.h"

#define LOOK_INTERVAL_MS 200
#define READ_BYTES 65536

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
		poll(&fifo, 1, LOOK_INTERVAL_MS);
	}
	return STATUS_DONE;
}
