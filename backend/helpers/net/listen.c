/*
 * The helper's `listen` mode: an HTTP server for `serve --listen`. The parent
 * (export/metrics/exporter.c) sends each finished page as a file in memory, with the time at which
 * it goes stale as the message's number. This serves the newest page until that time, and 503
 * after it.
 */
#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memfd_message.h"
#include "helpers/net/modes.h"
#include "qos/clock.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

#define MAX_CONNECTIONS 128U
#define MAX_CONNECTIONS_PER_ADDRESS 16U
#define IDLE_SECONDS 10U
#define CONNECTION_BYTES (32 * KIB)
#define TICK_MS 1000
#define PLAIN_TEXT "text/plain; charset=utf-8"
#define EXPOSITION "text/plain; version=0.0.4; charset=utf-8"

#if MHD_VERSION >= 0x00097002
typedef enum MHD_Result http_result;
#else
typedef int http_result;
#endif

static http_result send_response(struct MHD_Connection *connection, unsigned code, const char *type,
				 struct MHD_Response *response)
{
	if (!response)
		return MHD_NO;
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
	MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	http_result result = MHD_queue_response(connection, code, response);

	MHD_destroy_response(response);
	return result;
}

static http_result send_text(struct MHD_Connection *connection, unsigned code, const char *text)
{
	return send_response(connection, code, PLAIN_TEXT,
			     MHD_create_response_from_buffer(strlen(text), (void *)text,
							     MHD_RESPMEM_PERSISTENT));
}

/* Each response has its own descriptor, so a slow client keeps the page that it began with. */
static http_result send_page(struct MHD_Connection *connection, const struct memfd_message *page)
{
	int fd = fcntl(page->fd, F_DUPFD_CLOEXEC, 0);
	struct MHD_Response *response = fd < 0 ? NULL : MHD_create_response_from_fd(page->size, fd);

	if (!response)
		files_close(&fd);
	return send_response(connection, MHD_HTTP_OK, EXPOSITION, response);
}

/* NOLINTBEGIN(readability-non-const-parameter): the library's signature */
static http_result handle_request(void *context, struct MHD_Connection *connection,
				  const char *path, const char *method, const char *version,
				  const char *body, size_t *body_size, void **request)
{
	const struct memfd_message *page = context;

	(void)version;
	(void)body;
	(void)body_size;
	(void)request;
	if (!text_equal(method, MHD_HTTP_METHOD_GET) && !text_equal(method, MHD_HTTP_METHOD_HEAD))
		return send_text(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "read-only; use GET\n");
	if (!text_equal(path, "/metrics"))
		return send_text(connection, MHD_HTTP_NOT_FOUND, "the only page is /metrics\n");
	if (page->fd < 0 || clock_now_ns(&system_clock) > page->number)
		return send_text(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
				 "gputop-qos serve has no recent sample; see its log\n");
	return send_page(connection, page);
}
/* NOLINTEND(readability-non-const-parameter) */

/* Replaces @page with the newest that has arrived. Returns false once the parent has gone. */
static bool receive_pages(int parent_fd, struct memfd_message *page)
{
	for (struct memfd_message newer; memfd_message_receive(parent_fd, &newer); *page = newer)
		files_close(&page->fd);
	return errno == EAGAIN;
}

static void wait_for_work(struct MHD_Daemon *daemon, int parent_fd)
{
	struct pollfd fds[] = {
		{ parent_fd, POLLIN, 0 },
		{ MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0 },
	};
	MHD_UNSIGNED_LONG_LONG timeout_ms;

	if (MHD_get_timeout(daemon, &timeout_ms) != MHD_YES)
		timeout_ms = TICK_MS;
	poll(fds, ARRAY_SIZE(fds), (int)MIN(timeout_ms, TICK_MS));
}

int listen_run(int parent_fd, int listener_fd)
{
	struct memfd_message page = { .fd = -1 };
	// clang-format off
	struct MHD_Daemon *daemon = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL,
		handle_request, &page,
		MHD_OPTION_LISTEN_SOCKET, listener_fd,
		MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
		MHD_OPTION_PER_IP_CONNECTION_LIMIT, MAX_CONNECTIONS_PER_ADDRESS,
		MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES,
		MHD_OPTION_END);
	// clang-format on

	if (!daemon)
		return STATUS_FAILED;
	/* Early callers wait in the backlog for the first page, and are spared a 503. */
	poll(&(struct pollfd){ parent_fd, POLLIN, 0 }, 1, IDLE_SECONDS * MS_PER_S);
	while (receive_pages(parent_fd, &page) && MHD_run(daemon) == MHD_YES)
		wait_for_work(daemon, parent_fd);
	/* Stopping the daemon could shut down the socket, which the next helper needs. */
	_exit(STATUS_FAILED);
}
