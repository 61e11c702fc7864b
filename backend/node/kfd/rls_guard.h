/*
 * Keeps reads of KFD's debugfs file `rls` from crashing the kernel. For each GPU the driver takes
 * a mutex that it initialises only if the GPU has a runlist. On a GPU without one (under MES, or
 * with sched_policy=2), two reads that meet at that mutex oops. Every read of `rls` goes through
 * here. It can block, so it belongs on a worker.
 */
#ifndef NODE_KFD_RLS_GUARD_H
#define NODE_KFD_RLS_GUARD_H

#include "node/kfd/debugfs.h"
#include "node/kfd/rls_parse.h"
#include "node/kfd/topology.h"

enum rls_access {
	/* Some GPU may have no runlist, so our programs take turns. */
	RLS_IN_TURN,
	/* Every GPU has a runlist. */
	RLS_ANY_TIME,
	/* No GPU has one, so the file has nothing to say. */
	RLS_NEVER,
};

enum rls_access rls_guard_choose_access(const struct topology *topology);

/*
 * Opens @file and waits up to a second for its turn. If it returns true, read the file and then
 * call rls_guard_end_read(). Otherwise @status says why it may not be read, or, under RLS_NEVER,
 * has is_read set: the file then counts as empty.
 */
bool rls_guard_begin_read(struct debugfs_file *file, enum rls_access access,
			  struct read_status *status);
void rls_guard_end_read(struct debugfs_file *file, enum rls_access access);

/* Parses the file into @rls, between those two calls. The caller frees @rls in any case. */
void rls_guard_read(struct debugfs_file *file, enum rls_access access, struct rls *rls,
		    struct read_status *status);

#endif
