/*
 * gate-talk SOCKET lets a test in the guest be a client of the gate. It copies standard input to
 * that Unix socket, and the replies to standard output.
 */
#include <err.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static bool copy(const struct pollfd *from, int to_fd)
{
	char bytes[4096];

	if (!from->revents)
		return true;
	ssize_t got = read(from->fd, bytes, sizeof(bytes));

	return got > 0 && write(to_fd, bytes, (size_t)got) == got;
}

int main(int argc, char **argv)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	struct pollfd ends[] = { { STDIN_FILENO, POLLIN, 0 }, { fd, POLLIN, 0 } };

	if (argc != 2)
		errx(2, "usage: gate-talk SOCKET");
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", argv[1]);
	if (connect(fd, (struct sockaddr *)&address, sizeof(address)))
		err(1, "%s", argv[1]);
	while (poll(ends, 2, -1) > 0 && copy(&ends[0], fd) && copy(&ends[1], STDOUT_FILENO))
		;
	return 0;
}
