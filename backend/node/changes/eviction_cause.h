/*
 * Says what probably made the driver evict a process. The driver gives the true cause only to a
 * reader of /dev/kfd, so this looks for the two usual ones, and words them as likely.
 */
#ifndef NODE_CHANGES_EVICTION_CAUSE_H
#define NODE_CHANGES_EVICTION_CAUSE_H

#include "qos/snapshot.h"
#include "qos/strbuf.h"

/* Returns a clause that begins with "; ", or an empty text. @root_fd may be -1. */
struct strbuf eviction_cause(int root_fd, const struct snapshot *snapshot,
			     const struct process *process);

#endif
