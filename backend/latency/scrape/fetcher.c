#include "latency/scrape/fetcher.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"

/* The helper has a timeout of its own, so this one is for a helper that hangs. */
#define HELPER_TIMEOUT_NS ((FETCH_TIMEOUT_S + 3) * NS_PER_S)
#define TOKEN_FILE_BYTES (64 * KIB)
#define BEARER "Bearer "

/* Merely opening a device can have effects, and a FIFO cannot be read twice. */
static int open_regular(const char *path, const char *what, struct error *error)
{
	struct stat status;

	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
		error_set(error, STATUS_FAILED, "%s is not a regular file; check its path", what);
		return -1;
	}
	int fd = files_open(AT_FDCWD, "%s", path);

	if (fd < 0)
		error_set(error, STATUS_FAILED, "cannot open %s: %s; check its path and mode", what,
			  strerror(errno));
	return fd;
}

static bool feed_file(int fd, struct page_parser *page, struct error *error)
{
	char bytes[FETCH_CHUNK_BYTES];
	struct stat status;
	ssize_t got;

	if (fstat(fd, &status) == 0 && !page_parser_check_size((uint64_t)status.st_size, error))
		return false;
	while ((got = read(fd, bytes, sizeof(bytes))) > 0)
		if (!page_parser_feed(page, bytes, (size_t)got, error))
			return false;
	return got == 0 ||
	       error_set(error, STATUS_FAILED, "cannot read the page: %s", strerror(errno));
}

static bool get_file(const char *path, struct page_parser *page, struct error *error)
{
	int fd = open_regular(path, "the page", error);
	bool is_read = fd >= 0 && feed_file(fd, page, error);

	files_close(&fd);
	return is_read;
}

struct token_file {
	char *token;
	bool is_malformed;
};

static void take_token_line(void *context, char *line, size_t length)
{
	struct token_file *file = context;

	file->is_malformed |= !line || strlen(line) != length;
	if (file->is_malformed || !*(line = text_trim(line)))
		return;
	if (strncasecmp(line, BEARER, strlen(BEARER)) == 0)
		line = text_trim(line + strlen(BEARER));
	for (const char *character = line; *character; character++)
		file->is_malformed |= *character <= ' ' || *character > '~';
	file->is_malformed |= file->token[0] != '\0';
	text_format(file->token, FETCH_TOKEN_BYTES, "%s", line);
}

/* For each page, since tokens are rotated. */
static bool read_token(const char *path, struct fetch_request *request, struct error *error)
{
	struct token_file file = { .token = request->token };
	struct lines lines = { take_token_line, &file, .limit = FETCH_TOKEN_BYTES - 1 };
	int fd = open_regular(path, "--latency-token-file", error);

	if (fd < 0)
		return false;
	bool is_read = lines_read(&lines, fd, TOKEN_FILE_BYTES);

	lines_finish(&lines);
	close(fd);
	return (is_read && !file.is_malformed && request->token[0]) ||
	       error_set(error, STATUS_FAILED,
			 "--latency-token-file must hold one word of ASCII, under 8 KiB; put just "
			 "the token in it");
}

static bool start_helper(struct fetcher *fetcher, struct error *error)
{
	struct pollfd idle = { .fd = fetcher->helper.fd, .events = POLLIN };
	int ca_fd = -1;

	/* Between pages it is silent, unless it has died. */
	if (fetcher->helper.pid && poll(&idle, 1, 0) == 0)
		return true;
	fetcher_stop(fetcher);
	if (fetcher->ca_path) {
		ca_fd = open_regular(fetcher->ca_path, "--latency-ca-file", error);
		if (ca_fd < 0)
			return false;
	}
	bool has_started = net_helper_start(&fetcher->helper, FETCH_MODE, ca_fd, error);

	files_close(&ca_fd);
	return has_started;
}

struct fetch_exchange {
	struct fetcher *fetcher;
	int64_t deadline_ns;
	struct error *error;
};

static bool wait_for_helper(const struct fetch_exchange *exchange, short events)
{
	struct pollfd watches[] = {
		{ .fd = exchange->fetcher->helper.fd, .events = events },
		{ .fd = exchange->fetcher->cancel_fd, .events = POLLIN },
	};
	int timeout_ms = clock_timeout_ms(&system_clock, exchange->deadline_ns);

	if (timeout_ms && poll(watches, ARRAY_SIZE(watches), timeout_ms) && !watches[1].revents)
		return true;
	return error_set(exchange->error, STATUS_FAILED,
			 NET_PROGRAM " did not answer in time, and is started again");
}

/* Sends with POLLOUT, and receives with POLLIN. */
static bool transfer(const struct fetch_exchange *exchange, short direction, void *bytes,
		     size_t count)
{
	struct net_helper *helper = &exchange->fetcher->helper;

	for (char *next = bytes, *end = next + count; next < end;) {
		if (!wait_for_helper(exchange, direction))
			return false;
		size_t left = (size_t)(end - next);
		ssize_t moved = direction == POLLOUT ? send(helper->fd, next, left, MSG_NOSIGNAL)
						     : recv(helper->fd, next, left, 0);

		if (moved == 0 || (moved < 0 && errno != EAGAIN && errno != EINTR)) {
			net_helper_stop(helper, exchange->error);
			return false;
		}
		next += MAX(moved, 0);
	}
	return true;
}

/* False if the helper cannot be used again. It has met strangers, so it is not trusted. */
static bool receive(const struct fetch_exchange *exchange, struct page_parser *page, bool *is_whole)
{
	char bytes[FETCH_CHUNK_BYTES];
	struct frame_header frame = { 0 };

	while (frame.kind != FETCH_REPLY_DONE && frame.kind != FETCH_REPLY_FAILED) {
		if (!transfer(exchange, POLLIN, &frame, sizeof(frame)))
			return false;
		if (frame.length > sizeof(bytes) || frame.kind > FETCH_REPLY_FAILED)
			return error_set(exchange->error, STATUS_FAILED,
					 NET_PROGRAM " is of another version; install it again");
		if (!transfer(exchange, POLLIN, bytes, frame.length))
			return false;
		if (frame.kind == FETCH_REPLY_PEER && frame.length == sizeof(struct endpoint))
			memcpy(&exchange->fetcher->peer, bytes, frame.length);
		if (frame.kind == FETCH_REPLY_DATA &&
		    !page_parser_feed(page, bytes, frame.length, exchange->error))
			return false;
	}
	*is_whole = frame.kind == FETCH_REPLY_DONE ||
		    error_set(exchange->error, STATUS_FAILED, "%.*s", (int)frame.length, bytes);
	return true;
}

static bool get_http(struct fetcher *fetcher, struct page_parser *page, struct error *error)
{
	struct fetch_exchange exchange = { fetcher, clock_now_ns(&system_clock) + HELPER_TIMEOUT_NS,
					   error };
	struct fetch_request request = { 0 };
	bool is_whole = false;

	memcpy(request.url, fetcher->url.target, strlen(fetcher->url.target));
	if ((fetcher->token_path && !read_token(fetcher->token_path, &request, error)) ||
	    !start_helper(fetcher, error))
		return false;
	bool is_usable = transfer(&exchange, POLLOUT, &request, sizeof(request)) &&
			 receive(&exchange, page, &is_whole);

	/* A new helper reads the certificates anew, which may have been renewed. */
	if (!is_usable || (!is_whole && fetcher->ca_path))
		fetcher_stop(fetcher);
	return is_whole;
}

bool fetcher_get(struct fetcher *fetcher, struct page_parser *page, struct error *error)
{
	return fetcher->url.is_file ? get_file(fetcher->url.target, page, error)
				    : get_http(fetcher, page, error);
}

void fetcher_stop(struct fetcher *fetcher)
{
	net_helper_stop(&fetcher->helper, NULL);
}
