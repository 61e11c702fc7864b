/* Copies KFD's debugfs files as they are: mqds only past its guard, and none with an endless wait.
 */
#ifndef TOOLS_CAPTURE_DEBUGFS_COPY_H
#define TOOLS_CAPTURE_DEBUGFS_COPY_H

#include "node/kfd/kfd_reader.h"

/* Writes the live node's file to @to_fd. Returns how long that took, or -1 with @outcome set. */
int64_t debugfs_copy_file(const struct settings *settings, const char *name, int to_fd,
			  struct read_status *outcome);

/* Copies all that is left of @from_fd. Returns an errno. */
int debugfs_copy_bytes(int from_fd, int to_fd);

#endif
