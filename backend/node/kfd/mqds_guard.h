/*
 * Checks the node's present queues against the rule in mqds_safety.h. Whoever reads the kernel's
 * `mqds` must ask here right before each read. The check reads sysfs and perhaps `rls`, so it
 * belongs on the worker that does the read.
 */
#ifndef NODE_KFD_MQDS_GUARD_H
#define NODE_KFD_MQDS_GUARD_H

#include "node/kfd/debugfs.h"

struct mqds_guard {
	struct debugfs_file rls_file;
	/* This is false under --mqds always. */
	bool is_guarded;
	struct topology topology;
	/* The processes and queues as of the last check. */
	struct process_table table;
};

void mqds_guard_init(struct mqds_guard *self, const struct source_context *context);
/* Calls debugfs_ensure_root() for the guard's own files. Call it before each later check. */
void mqds_guard_ensure_root(struct mqds_guard *self, int root_fd);
void mqds_guard_free(struct mqds_guard *self);

/* Returns whether mqds may be read at once. If not, @status says why. */
bool mqds_guard_allows_read(struct mqds_guard *self, struct read_status *status);

#endif
