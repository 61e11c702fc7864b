#include "latency/scrape/fetcher.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/child_message.h"
#include "base/files.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"

/* The helper has a timeout of its own, so this one is for a helper that hangs. */
#define HELPER_TIMEOUT_NS ((FETCH_TIMEOUT_S + 3) * NS_PER_S)
#define TOKEN_FILE_BYTES (64 * KIB)
#define BEARER "Bearer "

/*
 * Opens @path if it is a regular file: merely opening a device can have effects, and a FIFO cannot
 * be read twice. @what names the file in an error.
 */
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
	bool succeeded = fd >= 0 && feed_file(fd, page, error);

	files_close(&fd);
	return succeeded;
}

struct token_file {
	char *token;
	bool is_malformed;
};

/* The file must have exactly one line that is not blank. It may start with "Bearer ". */
static void parse_token_line(void *context, char *line, size_t length)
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

/* The file is read again for each page, because tokens are rotated. */
static bool read_token(const char *path, struct fetch_request *request, struct error *error)
{
	struct token_file file = { .token = request->token };
	struct lines lines = { .handle = parse_token_line,
			       .context = &file,
			       .limit = FETCH_TOKEN_BYTES - 1 };
	int fd = open_regular(path, "--latency-token-file", error);

	if (fd < 0)
		return false;
	bool succeeded = lines_read(&lines, fd, TOKEN_FILE_BYTES);

	lines_finish(&lines);
	close(fd);
	return (succeeded && !file.is_malformed && request->token[0]) ||
	       error_set(error, STATUS_FAILED,
			 "--latency-token-file must hold one word of ASCII, under 8 KiB; put just "
			 "the token in it");
}

static bool ensure_helper(struct fetcher *fetcher, struct error *error)
{
	struct pollfd idle = { .fd = fetcher->helper.fd, .events = POLLIN };
	int ca_fd = -1;

	/* Between pages the helper sends nothing, so a readable socket means that it has died. */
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

static bool send_request(struct fetcher *fetcher, const struct fetch_request *request,
			 struct error *error)
{
	if (child_message_send(fetcher->helper.fd, request, sizeof(*request)))
		return true;
	net_helper_stop(&fetcher->helper, error);
	return false;
}

/*
 * Returns the number of bytes in @reply, or -1 if the helper cannot be used again. The helper talks
 * to other machines and may have been taken over, so nothing that it sends is trusted.
 */
static ssize_t receive_reply(struct fetcher *fetcher, struct fetch_reply *reply,
			     int64_t deadline_ns, struct error *error)
{
	ssize_t length = child_message_receive(fetcher->helper.fd, reply, sizeof(*reply),
					       deadline_ns, fetcher->cancel_fd);

	if (length >= (ssize_t)FETCH_REPLY_HEADER_BYTES && reply->kind <= FETCH_REPLY_TOO_LARGE)
		return length - (ssize_t)FETCH_REPLY_HEADER_BYTES;
	if (length >= 0 || errno == EMSGSIZE)
		error_set(error, STATUS_FAILED,
			  NET_PROGRAM " is of another version; install it again");
	else if (errno == ETIMEDOUT || errno == ECANCELED)
		error_set(error, STATUS_FAILED,
			  NET_PROGRAM " did not answer in time, and is started again");
	else
		net_helper_stop(&fetcher->helper, error);
	return -1;
}

enum fetch_outcome {
	FETCH_COMPLETE,
	FETCH_FAILED,	 /* the helper reported a failure, and is ready for another request */
	FETCH_ABANDONED, /* its answer was not read to the end, so it must be replaced */
};

static enum fetch_outcome receive_page(struct fetcher *fetcher, struct page_parser *page,
				       int64_t deadline_ns, struct error *error)
{
	struct fetch_reply reply;
	ssize_t length;

	while ((length = receive_reply(fetcher, &reply, deadline_ns, error)) >= 0) {
		switch ((enum fetch_reply_kind)reply.kind) {
		case FETCH_REPLY_DATA:
			if (!page_parser_feed(page, reply.bytes, (size_t)length, error))
				return FETCH_ABANDONED;
			break;
		case FETCH_REPLY_PEER:
			if (length == sizeof(fetcher->peer))
				memcpy(&fetcher->peer, reply.bytes, sizeof(fetcher->peer));
			break;
		case FETCH_REPLY_DONE:
			return FETCH_COMPLETE;
		case FETCH_REPLY_FAILED:
			error_set(error, STATUS_FAILED, "%.*s", (int)length, reply.bytes);
			return FETCH_FAILED;
		case FETCH_REPLY_TOO_LARGE:
			page_parser_check_size(UINT64_MAX, error);
			return FETCH_FAILED;
		}
	}
	return FETCH_ABANDONED;
}

static bool get_http(struct fetcher *fetcher, struct page_parser *page, struct error *error)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + HELPER_TIMEOUT_NS;
	struct fetch_request request = { 0 };

	memcpy(request.url, fetcher->url.target, strlen(fetcher->url.target));
	if ((fetcher->token_path && !read_token(fetcher->token_path, &request, error)) ||
	    !ensure_helper(fetcher, error) || !send_request(fetcher, &request, error))
		return false;
	enum fetch_outcome outcome = receive_page(fetcher, page, deadline_ns, error);

	/* A failure may be due to a certificate that was renewed, which only a new helper reads. */
	if (outcome == FETCH_ABANDONED || (outcome == FETCH_FAILED && fetcher->ca_path))
		fetcher_stop(fetcher);
	return outcome == FETCH_COMPLETE;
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
