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
#include "qos/memory.h"
#include "qos/strbuf.h"

#define PRIVATE_MODE 0600

static bool refuse_file(const struct file_writer *writer, const char *cause, struct error *error)
{
	return error_set(error, STATUS_FAILED, "cannot record to %s: %s; name another file",
			 writer->path, cause);
}

static bool starts_like_our_own(const struct file_writer *writer)
{
	char found[32];
	ssize_t length =
		files_reread(writer->fd, found, MIN(sizeof(found), strlen(writer->line_start) + 1));

	return length >= 0 && memcmp(found, writer->line_start, (size_t)length) == 0;
}

/* As root we could be pointed at any file, so only a file of our own kind is added to. */
static bool check_and_lock(struct file_writer *writer, struct error *error)
{
	struct stat file;
	char last = '\n';

	if (fstat(writer->fd, &file) != 0 || !S_ISREG(file.st_mode))
		return refuse_file(writer, "it is not a regular file", error);
	if (file.st_uid != geteuid() || file.st_nlink > 1)
		return refuse_file(writer, "it belongs to another user, or has several names",
				   error);
	if (!starts_like_our_own(writer))
		return refuse_file(
			writer,
			strbuf_format("it holds something other than a %s", writer->noun).text,
			error);
	writer->is_taken = flock(writer->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
	if (writer->is_taken)
		return refuse_file(writer, "another gputop-qos is recording to it", error);
	fchmod(writer->fd, PRIVATE_MODE);
	writer->size = file.st_size;
	writer->ends_mid_line =
		file.st_size &&
		(pread(writer->fd, &last, 1, file.st_size - 1) != 1 || last != '\n');
	return true;
}

bool file_writer_open(struct file_writer *writer, struct error *error)
{
	int flags = O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;

	writer->fd = open(writer->path, flags, PRIVATE_MODE);
	if (writer->fd < 0)
		return refuse_file(
			writer, errno == ELOOP ? "it is a symbolic link" : strerror(errno), error);
	if (!check_and_lock(writer, error))
		files_close(&writer->fd);
	return writer->fd >= 0;
}

static bool rotate_file(struct file_writer *writer, struct error *error)
{
	char older[PATH_MAX + 2];

	snprintf(older, sizeof(older), "%s.1", writer->path);
	if (rename(writer->path, older) != 0 && errno != ENOENT)
		return error_set(error, STATUS_FAILED,
				 "cannot move the full recording to %s: %s; clear the way", older,
				 strerror(errno));
	files_close(&writer->fd);
	return file_writer_open(writer, error);
}

/* Returns whether the file was deleted to make room, or moved or emptied, as by logrotate. */
static bool was_changed_by_others(const struct file_writer *writer)
{
	struct stat ours, named;

	if (fstat(writer->fd, &ours) != 0)
		return errno == ESTALE;
	if (lstat(writer->path, &named) != 0)
		return errno == ENOENT;
	return named.st_ino != ours.st_ino || ours.st_size != writer->size;
}

bool file_writer_append(struct file_writer *writer, const char *line, struct error *error)
{
	size_t length = strlen(line);

	writer->cut_bytes = 0;
	if (writer->fd >= 0 && was_changed_by_others(writer))
		files_close(&writer->fd);
	if (writer->fd < 0 && !file_writer_open(writer, error))
		return false;
	if (writer->limit_bytes && writer->size &&
	    writer->size + (int64_t)length + 2 > writer->limit_bytes && !rotate_file(writer, error))
		return false;
	struct iovec parts[] = { { "\n", writer->ends_mid_line },
				 { (char *)line, length },
				 { "\n", 1 } };
	ssize_t written = writev(writer->fd, parts, 3);
	bool is_whole = written == (ssize_t)(parts[0].iov_len + length + 1);

	if (written > 0) {
		writer->size += written;
		writer->ends_mid_line = !is_whole;
		writer->cut_bytes = is_whole ? 0 : (size_t)written - parts[0].iov_len;
	}
	return is_whole || error_set(error, STATUS_FAILED, "cannot write to %s: %s; make room",
				     writer->path, strerror(written < 0 ? errno : ENOSPC));
}

void file_writer_remove_cut_line(struct file_writer *writer)
{
	int64_t size = writer->size - (int64_t)writer->cut_bytes;

	if (writer->cut_bytes && ftruncate(writer->fd, size) == 0) {
		writer->size = size;
		writer->ends_mid_line = false;
	}
	writer->cut_bytes = 0;
}
