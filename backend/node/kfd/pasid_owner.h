/*
 * Finds the process behind each part of a runlist. A runlist names it only by its PASID (the id of
 * its address space), and not every driver says which process has which PASID.
 */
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

/* The possible owners, with the PASIDs learnt so far. It starts zeroed. */
struct pasid_owners {
	/* The candidates are sorted by pid. */
	struct pasid_candidate *candidates;
	size_t count;
};

/*
 * Lists the candidates in @table, and keeps the PASIDs of those that were there before. It runs on
 * the thread that owns @table.
 */
void pasid_owners_prepare(struct pasid_owners *owners, const struct process_table *table);

/*
 * Sets the pids in @rls, but never a doubtful one. With @memory_maps it may read /proc/PID/maps,
 * which can block, so it belongs on a worker.
 */
void pasid_owners_find(struct pasid_owners *owners, int root_fd, bool memory_maps, struct rls *rls);

void pasid_owners_free(struct pasid_owners *owners);

#endif
