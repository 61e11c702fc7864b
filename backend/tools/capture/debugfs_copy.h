/* Copies KFD's debugfs files as they are: mqds only past its guard, and none with an endless wait.
 */
#ifndef TOOLS_CAPTURE_DEBUGFS_COPY_H
#define TOOLS_CAPTURE_DEBUGFS_COPY_H

#include "node/kfd/kfd_reader.h"

/* Writes the live node's file to @to_fd. Returns how long that took, or -1 with @outcome set. */
int64_t dumps_copy(const struct settings *settings, const char *name, int to_fd,
		   struct outcome *outcome);

/* Copies all that is left of @from_fd. Returns an errno. */
int dumps_pour(int from_fd, int to_fd);

#endif
