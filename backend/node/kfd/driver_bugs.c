#include "node/kfd/driver_bugs.h"

#include <stdlib.h>

#include "base/files.h"

#define RELEASE(major, minor, patch) (((major)*1000L + (minor)) * 1000L + (patch))
/* This release of AMD's DKMS driver has neither bug. The flush is newer than it. */
#define SAFE_DKMS RELEASE(6, 12, 12)
/* This is the oldest Linux that is known to pass over SDMA queues. It does have the flush. */
#define SDMA_SAFE_LINUX RELEASE(7, 3, 4)

/* Returns the version that the file starts with, 0 if it has none, and -1 if there is no file. */
static long read_version(int root_fd, const char *path)
{
	char text[128], *at = text;
	long version = 0;

	if (files_read(root_fd, text, sizeof(text), "%s", path) < 0)
		return -1;
	for (int part = 0; part < 3; part++) {
		unsigned long number = *at >= '0' && *at <= '9' ? strtoul(at, &at, 10) : 0;

		version = version * 1000 + (number < 1000 ? (long)number : 999);
		at += *at == '.';
	}
	return version;
}

struct driver_bugs driver_bugs_find(int root_fd)
{
	/* Only the DKMS driver has a version of its own, and it runs on any kernel. */
	long dkms = read_version(root_fd, "sys/module/amdgpu/version");

	if (dkms >= 0)
		return (struct driver_bugs){ .overreads_sdma = dkms < SAFE_DKMS,
					     .flushes_unacquired = !dkms || dkms > SAFE_DKMS };
	return (struct driver_bugs){
		.overreads_sdma =
			read_version(root_fd, "proc/sys/kernel/osrelease") < SDMA_SAFE_LINUX,
		.flushes_unacquired = true,
	};
}
