/* Finds the process behind each part of a runlist, which names it only by its PASID. */
#ifndef NODE_KFD_PASID_OWNER_H
#define NODE_KFD_PASID_OWNER_H

#include "node/kfd/process_table.h"
#include "node/kfd/rls_parse.h"

/* A process, on one GPU where it has queues. */
struct candidate {
	struct process_id id;
	uint32_t gpu_id, pasid;
	size_t queue_count;
};

/* Starts zeroed. */
struct owners {
	struct candidate *candidates; /* by pid */
	size_t count;
};

/* Takes the candidates from @census, keeping the PASIDs learnt of those that were there before. */
void owners_prepare(struct owners *owners, const struct census *census);

/* Sets the pids in @rls, but never a doubtful one. Can block if it may read @memory_maps. */
void owners_find(struct owners *owners, int root_fd, bool memory_maps, struct rls *rls);

void owners_free(struct owners *owners);

#endif
