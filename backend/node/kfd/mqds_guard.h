/* Applies the guard to the queues as they are now. Whoever reads the kernel's mqds asks first. */
#ifndef NODE_KFD_MQDS_GUARD_H
#define NODE_KFD_MQDS_GUARD_H

#include "node/kfd/debugfs.h"

struct clearance {
	struct debugfs_file rls_file;
	bool is_guarded;
	struct topology topology;
	struct census census; /* as of the last check */
};

void clearance_init(struct clearance *self, const struct source_context *context);
void clearance_free(struct clearance *self);

/* Whether mqds may be read at once. If not, @outcome says why. */
bool clearance_check(struct clearance *self, struct outcome *outcome);

#endif
