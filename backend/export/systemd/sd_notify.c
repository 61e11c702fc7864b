/*
 * The protocol of sd_notify(3), by which a service reports to systemd. It is one datagram to the
 * socket in $NOTIFY_SOCKET, which is not worth a dependency on libsystemd.
 *
 * qos/systemd.h declares the functions, and tui/commands/serve.c calls them on the main thread.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "qos/clock.h"
#include "qos/systemd.h"
#include "qos/text.h"

/* We ping this often within systemd's timeout, so that one late ping is harmless. */
#define PINGS_PER_TIMEOUT 4

void sd_notify_send(const char *format, ...)
{
	const char *path = getenv("NOTIFY_SOCKET");
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t length = path ? strlen(path) : 0;
	va_list arguments;
	char text[1024];

	if (!length || length >= sizeof(address.sun_path) || !strchr("/@", path[0]))
		return;
	memcpy(address.sun_path, path, length);
	/* A leading '@' stands for the abstract namespace. */
	if (path[0] == '@')
		address.sun_path[0] = '\0';
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return;
	sendto(fd, text, strlen(text), MSG_NOSIGNAL, (struct sockaddr *)&address,
	       (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length));
	close(fd);
}

int64_t sd_notify_watchdog_interval_ns(void)
{
	const char *timeout = getenv("WATCHDOG_USEC"), *watched = getenv("WATCHDOG_PID");
	int64_t timeout_us, pid;

	if (!timeout || !text_to_int(timeout, 1, INT64_MAX / NS_PER_US, &timeout_us) ||
	    (watched && !text_to_int(watched, getpid(), getpid(), &pid)))
		return TIME_NEVER;
	return timeout_us * NS_PER_US / PINGS_PER_TIMEOUT;
}
