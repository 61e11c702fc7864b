#include "base/syslog.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/files.h"

#define LINE_SIZE 2048

/* Returns 0 or an errno value. */
static int send_to_dev_log(int type, const char *line, size_t size)
{
	struct sockaddr_un logger = { .sun_family = AF_UNIX, .sun_path = "/dev/log" };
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
	/* Some loggers listen on a stream, where a NUL ends the line. */
	if (send_to_dev_log(SOCK_DGRAM, line, strlen(line)) == EPROTOTYPE)
		send_to_dev_log(SOCK_STREAM, line, strlen(line) + 1);
}
