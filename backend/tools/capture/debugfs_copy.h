/*
 * Copies one of KFD's debugfs files unparsed, for `capture` and `selftest`. Such a read can hang in
 * the driver, so it runs on a worker thread with a timeout. Reading mqds can crash some kernels, so
 * it happens only if node/kfd/mqds_guard.h allows it.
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

/* Copies the rest of @from_fd, up to LIMIT_DEBUGFS_BYTES. Returns 0 or an errno value. */
int debugfs_copy_bytes(int from_fd, int to_fd);

#endif
