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

static bool refuse(const struct file_writer *output, const char *cause, struct error *error)
{
	return error_set(error, STATUS_FAILED, "cannot record to %s: %s; name another file",
			 output->path, cause);
}

static bool starts_like_a_recording(int fd)
{
	static const char start[] = "{\"schema\":";
	char found[sizeof(start)];
	ssize_t length = files_reread(fd, found, sizeof(found));

	return length >= 0 && memcmp(found, start, (size_t)length) == 0;
}

/* As root we could be pointed at any file, so only a recording of our own is added to. */
static bool adopt(struct file_writer *output, struct error *error)
{
	struct stat file;
	char last = '\n';

	if (fstat(output->fd, &file) != 0 || !S_ISREG(file.st_mode))
		return refuse(output, "it is not a regular file", error);
	if (file.st_uid != geteuid() || file.st_nlink > 1)
		return refuse(output, "it belongs to another user, or has several names", error);
	if (!starts_like_a_recording(output->fd))
		return refuse(output, "it holds something other than a recording", error);
	output->is_taken = flock(output->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
	if (output->is_taken)
		return refuse(output, "another gputop-qos is recording to it", error);
	fchmod(output->fd, PRIVATE_MODE);
	output->size = file.st_size;
	output->ends_mid_line =
		file.st_size &&
		(pread(output->fd, &last, 1, file.st_size - 1) != 1 || last != '\n');
	return true;
}

bool file_writer_open(struct file_writer *output, struct error *error)
{
	int flags = O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;

	output->fd = open(output->path, flags, PRIVATE_MODE);
	if (output->fd < 0)
		return refuse(output, errno == ELOOP ? "it is a symbolic link" : strerror(errno),
			      error);
	if (!adopt(output, error))
		files_close(&output->fd);
	return output->fd >= 0;
}

static bool move_aside(struct file_writer *output, struct error *error)
{
	char older[PATH_MAX + 2];

	snprintf(older, sizeof(older), "%s.1", output->path);
	if (rename(output->path, older) != 0 && errno != ENOENT)
		return error_set(error, STATUS_FAILED,
				 "cannot move the full recording to %s: %s; clear the way", older,
				 strerror(errno));
	files_close(&output->fd);
	return file_writer_open(output, error);
}

/* Deleted to make room, or moved or emptied by logrotate. */
static bool has_been_meddled_with(const struct file_writer *output)
{
	struct stat ours, named;

	if (fstat(output->fd, &ours) != 0)
		return errno == ESTALE;
	if (lstat(output->path, &named) != 0)
		return errno == ENOENT;
	return named.st_ino != ours.st_ino || ours.st_size != output->size;
}

bool file_writer_append(struct file_writer *output, const char *line, struct error *error)
{
	size_t length = strlen(line);

	if (output->fd >= 0 && has_been_meddled_with(output))
		files_close(&output->fd);
	if (output->fd < 0 && !file_writer_open(output, error))
		return false;
	if (output->limit_bytes && output->size &&
	    output->size + (int64_t)length + 2 > output->limit_bytes && !move_aside(output, error))
		return false;
	struct iovec parts[] = { { "\n", output->ends_mid_line },
				 { (char *)line, length },
				 { "\n", 1 } };
	ssize_t written = writev(output->fd, parts, 3);
	bool is_whole = written == (ssize_t)(parts[0].iov_len + length + 1);

	if (written > 0) {
		output->size += written;
		output->ends_mid_line = !is_whole;
	}
	return is_whole || error_set(error, STATUS_FAILED, "cannot write to %s: %s; make room",
				     output->path, strerror(written < 0 ? errno : ENOSPC));
}
