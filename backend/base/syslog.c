#include "base/syslog.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/files.h"

#define LINE_SIZE 2048
#define SYSLOG_SOCKET "/dev/log"
/* A container has a /dev of its own, but reaches the host's journal here if it mounts /run. */
#define JOURNAL_SOCKET "/run/systemd/journal/dev-log"

/* Returns 0 or an errno value. */
static int send_to_socket(const char *path, int type, const char *line, size_t size)
{
	struct sockaddr_un logger = { .sun_family = AF_UNIX };

	text_format(logger.sun_path, sizeof(logger.sun_path), "%s", path);
	int fd = socket(AF_UNIX, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	bool is_sent = fd >= 0 && connect(fd, (struct sockaddr *)&logger, sizeof(logger)) == 0 &&
		       send(fd, line, size, MSG_NOSIGNAL) >= 0;
	int cause = is_sent ? 0 : errno;

	files_close(&fd);
	return cause;
}

void syslog_send(int priority, const char *format, ...)
{
	char line[LINE_SIZE];
	va_list arguments;
	size_t used = strlen(text_format(line, sizeof(line),
					 "<%d>gputop-qos[%d]: ", LOG_DAEMON | priority, getpid()));

	va_start(arguments, format);
	text_vformat(line + used, sizeof(line) - used, format, arguments);
	va_end(arguments);
	int cause = send_to_socket(SYSLOG_SOCKET, SOCK_DGRAM, line, strlen(line));

	/* Some loggers listen on a stream, where a NUL ends the line. */
	if (cause == EPROTOTYPE)
		send_to_socket(SYSLOG_SOCKET, SOCK_STREAM, line, strlen(line) + 1);
	else if (cause == ENOENT)
		send_to_socket(JOURNAL_SOCKET, SOCK_DGRAM, line, strlen(line));
}
