#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "qos/text.h"

/*
 * The kernel hands out a list of short records about a page at a time. So a read that returns much
 * less than a page is the last one, and no further read is needed to see the end of the file.
 */
#define LAST_READ_BYTES 2048

__attribute__((format(printf, 3, 0))) static int
open_formatted(int folder_fd, int flags, const char *format, va_list arguments)
{
	char path[PATH_MAX];

	if (vsnprintf(path, sizeof(path), format, arguments) >= (int)sizeof(path)) {
		errno = ENAMETOOLONG;
		return -1;
	}
	return openat(folder_fd, path, flags | O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
}

int files_open(int folder_fd, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	int fd = open_formatted(folder_fd, 0, format, arguments);
	va_end(arguments);
	return fd;
}

DIR *files_open_folder(int folder_fd, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	int fd = open_formatted(folder_fd, O_DIRECTORY, format, arguments);
	va_end(arguments);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);

	if (!folder)
		files_close(&fd);
	return folder;
}

ssize_t files_reread(int fd, char *buffer, size_t size)
{
	size_t used = 0;

	buffer[0] = '\0';
	while (used < size - 1) {
		ssize_t got = pread(fd, buffer + used, size - 1 - used, (off_t)used);

		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return -1;
		used += (size_t)got;
		buffer[used] = '\0';
		if (got < LAST_READ_BYTES)
			break;
	}
	return (ssize_t)used;
}

static ssize_t read_and_close(int fd, char *buffer, size_t size)
{
	buffer[0] = '\0';
	ssize_t length = fd < 0 ? -1 : files_reread(fd, buffer, size);

	files_close(&fd);
	return length;
}

ssize_t files_read(int folder_fd, char *buffer, size_t size, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	int fd = open_formatted(folder_fd, 0, format, arguments);
	va_end(arguments);
	return read_and_close(fd, buffer, size);
}

bool files_read_u64(int folder_fd, uint64_t *value, const char *format, ...)
{
	va_list arguments;
	char text[32];

	va_start(arguments, format);
	int fd = open_formatted(folder_fd, 0, format, arguments);
	va_end(arguments);
	if (read_and_close(fd, text, sizeof(text)) < 0)
		return false;
	if (text_to_u64(text_trim(text), 10, value))
		return true;
	errno = EINVAL;
	return false;
}

struct dirent *files_next_numbered(DIR *folder, uint32_t *number)
{
	for (struct dirent *entry; (entry = readdir(folder));) {
		uint64_t value;

		if (text_to_u64(entry->d_name, 10, &value) && value <= INT32_MAX) {
			*number = (uint32_t)value;
			return entry;
		}
	}
	return NULL;
}

bool files_ensure_dup(int *own_fd, int fd)
{
	if (*own_fd < 0)
		*own_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return *own_fd >= 0;
}

bool files_is_private_folder(const struct stat *status, uid_t owner)
{
	return S_ISDIR(status->st_mode) && status->st_uid == owner && !(status->st_mode & 077);
}

void files_close(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

bool files_close_above(int last_kept_fd)
{
	DIR *open_fds = files_open_folder(AT_FDCWD, "/proc/self/fd");
	uint32_t fd;

	if (!open_fds)
		return false;
	while (files_next_numbered(open_fds, &fd))
		if ((int)fd > last_kept_fd && (int)fd != dirfd(open_fds))
			close((int)fd);
	closedir(open_fds);
	return true;
}
