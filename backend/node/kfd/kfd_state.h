/*
 * Everything that the KFD source knows between two sampling passes. It belongs to the sampler
 * thread; a worker gets copies of what it needs (see kfd_reader.h).
 */
#ifndef NODE_KFD_KFD_STATE_H
#define NODE_KFD_KFD_STATE_H

#include "node/kfd/hqds_parse.h"
#include "node/kfd/process_table.h"
#include "node/kfd/rls_parse.h"
#include "node/kfd/topology.h"
#include "snapshot/source.h"

struct kfd_state {
	const struct source_context *context;
	/* The arguments of the sampling pass that is under way. */
	struct sample_request request;
	struct topology topology;
	struct process_table table;
	struct rls rls;
	/* Whether rls arrived in this pass, and no queue has come or gone since its read began. */
	bool rls_is_new;
	struct hqds hqds;
	/* Whether any read of mqds has succeeded. */
	bool has_mqds;
	/* The process table's version when the last read of mqds began. */
	uint64_t mqds_version;
};

#endif
