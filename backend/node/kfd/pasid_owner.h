/* Finds the process behind each part of a runlist, which names it only by its PASID. */
#ifndef NODE_KFD_PASID_OWNER_H
#define NODE_KFD_PASID_OWNER_H

#include "node/kfd/process_table.h"
#include "node/kfd/rls_parse.h"

/* A process, on one GPU where it has queues. */
struct pasid_candidate {
	struct process_id id;
	uint32_t gpu_id, pasid;
	size_t queue_count;
};

/* Starts zeroed. */
struct pasid_owners {
	struct pasid_candidate *candidates; /* by pid */
	size_t count;
};

/* Takes the candidates from @census, keeping the PASIDs learnt of those that were there before. */
void pasid_owners_prepare(struct pasid_owners *owners, const struct process_table *table);

/* Sets the pids in @rls, but never a doubtful one. Can block if it may read @memory_maps. */
void pasid_owners_find(struct pasid_owners *owners, int root_fd, bool memory_maps, struct rls *rls);

void pasid_owners_free(struct pasid_owners *owners);

#endif
