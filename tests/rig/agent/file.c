// SPDX-License-Identifier: MIT
/* The agent's operations on files. They open files without blocking, so a FIFO cannot hang it. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "operations.h"

static int close_after(int descriptor, bool failed)
{
	int error = errno;

	close(descriptor);
	errno = error;
	return failed ? -1 : 0;
}

int file_read(struct request *request, FILE *reply)
{
	static char buffer[65536];
	const char *path = message_text(request);
	off_t offset = message_number(request);
	size_t left = (size_t)message_number(request);
	int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);

	if (descriptor < 0)
		return -1;
	if (offset && lseek(descriptor, offset, SEEK_SET) < 0)
		return close_after(descriptor, true);
	while (left) {
		size_t wanted = left < sizeof(buffer) ? left : sizeof(buffer);
		ssize_t count = read(descriptor, buffer, wanted);

		if (count <= 0)
			return close_after(descriptor, count < 0 && errno != EAGAIN);
		left -= fwrite(buffer, 1, (size_t)count, reply);
	}
	return close(descriptor);
}

int file_write(struct request *request, FILE *reply)
{
	const char *path = message_text(request);
	int position = message_number(request) ? O_APPEND : O_TRUNC;
	mode_t mode = (mode_t)message_number(request);
	size_t size;
	const char *bytes = message_bytes(request, &size);
	/* A FIFO with no reader, or a full one, is an error: the agent must not hang. */
	int descriptor = open(path, O_WRONLY | O_CREAT | O_NONBLOCK | O_NOCTTY | position, mode);

	(void)reply;
	if (descriptor < 0)
		return -1;
	for (size_t done = 0; done < size;) {
		ssize_t count = write(descriptor, bytes + done, size - done);

		if (count < 0)
			return close_after(descriptor, true);
		done += (size_t)count;
	}
	return close(descriptor);
}

int file_list(struct request *request, FILE *reply)
{
	DIR *folder = opendir(message_text(request));

	if (!folder)
		return -1;
	for (struct dirent *entry; (entry = readdir(folder));)
		fwrite(entry->d_name, 1, strlen(entry->d_name) + 1, reply);
	return closedir(folder);
}

int file_link(struct request *request, FILE *reply)
{
	char target[PATH_MAX];
	ssize_t size = readlink(message_text(request), target, sizeof(target));

	if (size < 0)
		return -1;
	fwrite(target, 1, (size_t)size, reply);
	return 0;
}

int file_exists(struct request *request, FILE *reply)
{
	(void)reply;
	return access(message_text(request), F_OK);
}

int file_mkdir(struct request *request, FILE *reply)
{
	const char *path = message_text(request);
	mode_t mode = (mode_t)message_number(request);

	(void)reply;
	return mkdir(path, mode) ? -1 : chmod(path, mode);
}

int file_close(struct request *request, FILE *reply)
{
	(void)reply;
	return close((int)message_number(request));
}
