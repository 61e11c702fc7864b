/* Copies KFD's debugfs files as they are: mqds only past its guard, and none with an endless wait.
 */
#ifndef CAPTURE_DUMPS_H
#define CAPTURE_DUMPS_H

#include "kfd/errand.h"

/* Writes the live node's file to @to_fd. Returns how long that took, or -1 with @outcome set. */
int64_t dumps_copy(const struct settings *settings, const char *name, int to_fd,
		   struct outcome *outcome);

/* Copies all that is left of @from_fd. Returns an errno. */
int dumps_pour(int from_fd, int to_fd);

#endif
