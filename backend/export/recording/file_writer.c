#include "export/recording/file_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/files.h"

#define PRIVATE_MODE 0600

static bool refuse(const struct reel *reel, const char *cause, struct error *error)
{
	return error_set(error, STATUS_FAILED, "cannot record to %s: %s; name another file",
			 reel->path, cause);
}

static bool starts_like_a_recording(int fd)
{
	static const char start[] = "{\"schema\":";
	char found[sizeof(start)];
	ssize_t length = files_reread(fd, found, sizeof(found));

	return length >= 0 && memcmp(found, start, (size_t)length) == 0;
}

/* As root we could be pointed at any file, so only a recording of our own is added to. */
static bool adopt(struct reel *reel, struct error *error)
{
	struct stat file;
	char last = '\n';

	if (fstat(reel->fd, &file) != 0 || !S_ISREG(file.st_mode))
		return refuse(reel, "it is not a regular file", error);
	if (file.st_uid != geteuid() || file.st_nlink > 1)
		return refuse(reel, "it belongs to another user, or has several names", error);
	if (!starts_like_a_recording(reel->fd))
		return refuse(reel, "it holds something other than a recording", error);
	reel->is_taken = flock(reel->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
	if (reel->is_taken)
		return refuse(reel, "another gputop-qos is recording to it", error);
	fchmod(reel->fd, PRIVATE_MODE);
	reel->size = file.st_size;
	reel->ends_mid_line =
		file.st_size && (pread(reel->fd, &last, 1, file.st_size - 1) != 1 || last != '\n');
	return true;
}

bool reel_open(struct reel *reel, struct error *error)
{
	int flags = O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;

	reel->fd = open(reel->path, flags, PRIVATE_MODE);
	if (reel->fd < 0)
		return refuse(reel, errno == ELOOP ? "it is a symbolic link" : strerror(errno),
			      error);
	if (!adopt(reel, error))
		files_close(&reel->fd);
	return reel->fd >= 0;
}

static bool move_aside(struct reel *reel, struct error *error)
{
	char older[PATH_MAX + 2];

	snprintf(older, sizeof(older), "%s.1", reel->path);
	if (rename(reel->path, older) != 0 && errno != ENOENT)
		return error_set(error, STATUS_FAILED,
				 "cannot move the full recording to %s: %s; clear the way", older,
				 strerror(errno));
	files_close(&reel->fd);
	return reel_open(reel, error);
}

/* Deleted to make room, or moved or emptied by logrotate. */
static bool has_been_meddled_with(const struct reel *reel)
{
	struct stat ours, named;

	if (fstat(reel->fd, &ours) != 0)
		return errno == ESTALE;
	if (lstat(reel->path, &named) != 0)
		return errno == ENOENT;
	return named.st_ino != ours.st_ino || ours.st_size != reel->size;
}

bool reel_append(struct reel *reel, const char *line, struct error *error)
{
	size_t length = strlen(line);

	if (reel->fd >= 0 && has_been_meddled_with(reel))
		files_close(&reel->fd);
	if (reel->fd < 0 && !reel_open(reel, error))
		return false;
	if (reel->limit_bytes && reel->size &&
	    reel->size + (int64_t)length + 2 > reel->limit_bytes && !move_aside(reel, error))
		return false;
	struct iovec parts[] = { { "\n", reel->ends_mid_line },
				 { (char *)line, length },
				 { "\n", 1 } };
	ssize_t written = writev(reel->fd, parts, 3);
	bool is_whole = written == (ssize_t)(parts[0].iov_len + length + 1);

	if (written > 0) {
		reel->size += written;
		reel->ends_mid_line = !is_whole;
	}
	return is_whole || error_set(error, STATUS_FAILED, "cannot write to %s: %s; make room",
				     reel->path, strerror(written < 0 ? errno : ENOSPC));
}
