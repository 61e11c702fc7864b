#include "helpers/net/ca_file.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "qos/limits.h"

/* Only this much is copied, so that a huge file named by mistake cannot fill the memory. */
#define LARGEST_CA_BYTES (16 * MIB)
#define READ_BYTES (32 * KIB)

static bool copy_bytes(int from_fd, int to_fd)
{
	char bytes[READ_BYTES];

	for (size_t total = 0; total < LARGEST_CA_BYTES;) {
		ssize_t got = read(from_fd, bytes, sizeof(bytes));

		if (got <= 0)
			return got == 0;
		/* A short write means that there is no room, but does not set errno. */
		errno = ENOSPC;
		if (write(to_fd, bytes, (size_t)got) != got)
			return false;
		total += (size_t)got;
	}
	return true;
}

int ca_file_copy(int ca_fd, struct error *error)
{
	int copy_fd = memfd_create("certificates", MFD_CLOEXEC);

	if (copy_fd < 0 || !copy_bytes(ca_fd, copy_fd)) {
		error_set(error, STATUS_FAILED,
			  "cannot read --latency-ca-file: %s; check it and its file system",
			  strerror(errno));
		files_close(&copy_fd);
	}
	return copy_fd;
}
