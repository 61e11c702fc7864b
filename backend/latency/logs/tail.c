#include "latency/logs/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/files.h"
#include "qos/memory.h"

/* A file is polled, because inotify does not work on network file systems. */
#define POLL_INTERVAL_MS 50

void tail_close(struct tail *tail)
{
	files_close(&tail->fd);
}

static bool fail_with_errno(struct error *error, const char *action)
{
	const char *fix = "check the path and its file system";

	if (errno == ENOENT)
		fix = "check the path, or wait for the service to create it";
	else if (errno == EACCES)
		fix = "run as root or as its owner";
	return error_set(error, STATUS_FAILED, "cannot %s it: %s; %s", action, strerror(errno),
			 fix);
}

static enum tail_kind detect_kind(int fd, const struct stat *status)
{
	struct statfs system;

	if (S_ISREG(status->st_mode))
		return TAIL_FILE;
	return fstatfs(fd, &system) == 0 && system.f_type == PIPEFS_MAGIC ? TAIL_STREAM : TAIL_FIFO;
}

/* The old descriptor is closed last, so that a FIFO's writer never finds it without a reader. */
static bool open_path(struct tail *tail, struct error *error)
{
	struct tail next = { .path = tail->path };
	bool is_stdin = strcmp(tail->path, "-") == 0;

	/* Merely opening a device can have effects. */
	if (!is_stdin && stat(tail->path, &next.opened) == 0 && !S_ISREG(next.opened.st_mode) &&
	    !S_ISFIFO(next.opened.st_mode)) {
		tail_close(tail);
		return error_set(error, STATUS_FAILED, "it is a %s; name a file or a FIFO",
				 S_ISDIR(next.opened.st_mode) ? "folder" : "device or socket");
	}
	next.fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
			   : files_open(AT_FDCWD, "%s", tail->path);
	tail_close(tail);
	if (next.fd < 0 || fstat(next.fd, &next.opened) != 0) {
		files_close(&next.fd);
		return fail_with_errno(error, "open");
	}
	next.kind = is_stdin ? TAIL_STREAM : detect_kind(next.fd, &next.opened);
	*tail = next;
	return true;
}

/*
 * Returns whether the path now names another file. An empty one does not count yet, because a
 * service goes on writing to the rotated file until it reopens its log.
 */
static bool has_successor(const struct tail *tail)
{
	struct stat now;

	if (tail->kind == TAIL_STREAM || stat(tail->path, &now) != 0)
		return false;
	if (files_are_same(&now, &tail->opened))
		return false;
	return !S_ISREG(now.st_mode) || now.st_size > 0;
}

static bool was_truncated(const struct tail *tail)
{
	char bytes[sizeof(tail->last_bytes)];
	ssize_t got =
		pread(tail->fd, bytes, tail->last_count, tail->offset - (off_t)tail->last_count);

	return got >= 0 && ((size_t)got < tail->last_count ||
			    memcmp(bytes, tail->last_bytes, tail->last_count) != 0);
}

static void advance_offset(struct tail *tail, const char *bytes, size_t count)
{
	size_t added = MIN(count, sizeof(tail->last_bytes));
	size_t kept = MIN(tail->last_count, sizeof(tail->last_bytes) - added);

	memmove(tail->last_bytes, tail->last_bytes + tail->last_count - kept, kept);
	memcpy(tail->last_bytes + kept, bytes + count - added, added);
	tail->last_count = kept + added;
	tail->offset += (off_t)count;
}

static ssize_t read_some(const struct tail *tail, char *bytes, size_t size)
{
	struct pollfd watch = { .fd = tail->fd, .events = POLLIN };

	if (tail->kind == TAIL_FILE)
		return pread(tail->fd, bytes, size, tail->offset);
	/* Standard input is shared with other programs, so it stays in blocking mode. */
	if ((tail->kind == TAIL_FIFO && tail->offset) || poll(&watch, 1, 0) > 0)
		return read(tail->fd, bytes, size);
	errno = EAGAIN;
	return -1;
}

enum tail_event tail_read(struct tail *tail, char *bytes, size_t size, size_t *count,
			  struct error *error)
{
	if (tail->fd < 0 && !open_path(tail, error))
		return TAIL_FAILED;
	if (tail->kind == TAIL_FILE && was_truncated(tail)) {
		tail->offset = 0;
		tail->last_count = 0;
		return TAIL_TRUNCATED;
	}
	/* This is checked before the read, so that the old file's last lines are not lost. */
	bool is_replaced = has_successor(tail);
	ssize_t got = read_some(tail, bytes, size);

	if (got > 0) {
		*count = (size_t)got;
		advance_offset(tail, bytes, *count);
		return TAIL_DATA;
	}
	if (!is_replaced && got < 0 && errno != EAGAIN && errno != EINTR) {
		fail_with_errno(error, "read");
		return TAIL_FAILED;
	}
	if (got == 0 && tail->kind == TAIL_STREAM)
		return TAIL_END;
	if (!is_replaced && (got < 0 || tail->kind == TAIL_FILE))
		return TAIL_IDLE;
	/* A FIFO whose writers have left stays readable until it is opened anew. */
	open_path(tail, error);
	return is_replaced ? TAIL_RESTART : TAIL_BREAK;
}

void tail_wait(const struct tail *tail, int wakeup_fd)
{
	struct pollfd watches[] = {
		{ .fd = wakeup_fd, .events = POLLIN },
		{ .fd = !tail || tail->kind == TAIL_FILE ? -1 : tail->fd, .events = POLLIN },
	};

	poll(watches, ARRAY_SIZE(watches), POLL_INTERVAL_MS);
}
