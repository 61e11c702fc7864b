/* Applies the guard to the queues as they are now. Whoever reads the kernel's mqds asks first. */
#ifndef NODE_KFD_MQDS_GUARD_H
#define NODE_KFD_MQDS_GUARD_H

#include "node/kfd/debugfs.h"

struct mqds_guard {
	struct debugfs_file rls_file;
	bool is_guarded;
	struct topology topology;
	struct process_table table; /* as of the last check */
};

void mqds_guard_init(struct mqds_guard *self, const struct source_context *context);
void mqds_guard_free(struct mqds_guard *self);

/* Whether mqds may be read at once. If not, @outcome says why. */
bool mqds_guard_allows_read(struct mqds_guard *self, struct read_status *outcome);

#endif
