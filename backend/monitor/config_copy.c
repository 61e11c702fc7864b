#include "monitor/config_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "base/worker.h"
#include "qos/clock.h"
#include "qos/config.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/units.h"

#define TIMEOUT_NS (5 * NS_PER_S)

struct config_copy {
	char *path;
	int fd; /* of the copy */
	struct error error;
};

/* A file past the limit is copied only so far that the parser refuses it. */
static bool copy_bytes(int from_fd, int to_fd)
{
	char bytes[16 * KIB];

	for (size_t done = 0; done <= CONFIG_MAX_MIB * MIB;) {
		ssize_t count = read(from_fd, bytes, sizeof(bytes));

		if (count <= 0)
			return count == 0;
		if (pwrite(to_fd, bytes, (size_t)count, (off_t)done) != count)
			return false;
		done += (size_t)count;
	}
	return true;
}

static void run_copy(void *state)
{
	struct config_copy *copy = state;
	int fd = files_open(AT_FDCWD, "%s", copy->path);
	struct stat file;

	/* A pipe was emptied at start-up, and would now read as a file without any key. */
	if (fd >= 0 && fstat(fd, &file) == 0 && !S_ISREG(file.st_mode))
		error_set(&copy->error, STATUS_USAGE,
			  "%.200s is not a regular file, so it cannot be read again; restart serve",
			  copy->path);
	else if (fd < 0 || (copy->fd = memfd_create("config", MFD_CLOEXEC)) < 0 ||
		 !copy_bytes(fd, copy->fd))
		error_set(&copy->error, STATUS_USAGE,
			  "cannot read %.200s: %s; check its path and permissions", copy->path,
			  strerror(errno));
	files_close(&fd);
}

static void release_copy(void *state)
{
	struct config_copy *copy = state;

	files_close(&copy->fd);
	free(copy->path);
	free(copy);
}

int config_copy_open(const char *path, struct error *error)
{
	struct config_copy *copy = memory_alloc(1, sizeof(*copy));
	int fd = -1;

	*copy = (struct config_copy){ .path = memory_copy_text(path), .fd = -1 };
	if (!worker_run_for("config-reader", run_copy, release_copy, copy, TIMEOUT_NS)) {
		error_set(error, STATUS_FAILED,
			  "%.200s could not be read in %s; check its file system", path,
			  units_duration(TIMEOUT_NS).text);
		return -1;
	}
	if (copy->error.status) {
		*error = copy->error;
	} else {
		fd = copy->fd;
		copy->fd = -1;
	}
	release_copy(copy);
	return fd;
}
