/* Copies KFD's debugfs files as they are: mqds only past its guard, and none with an endless wait.
 */
#ifndef TOOLS_CAPTURE_DEBUGFS_COPY_H
#define TOOLS_CAPTURE_DEBUGFS_COPY_H

#include "node/kfd/kfd_reader.h"

/*
 * Copies the live node's file @name ("mqds", "rls" or "hqds") into memory. Returns a descriptor at
 * the start of the copy, which the caller closes, or -1 with the reason in @status. On success
 * *@took_ns, unless it is NULL, is how long the read took.
 */
int debugfs_copy_file(const struct settings *settings, const char *name, int64_t *took_ns,
		      struct read_status *status);

/* Copies all that is left of @from_fd. Returns an errno. */
int debugfs_copy_bytes(int from_fd, int to_fd);

#endif
