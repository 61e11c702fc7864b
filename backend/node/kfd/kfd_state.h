/* All that the source knows. It belongs to the sampler; workers get copies of what they need. */
#ifndef NODE_KFD_KFD_STATE_H
#define NODE_KFD_KFD_STATE_H

#include "node/kfd/hqds_parse.h"
#include "node/kfd/process_table.h"
#include "node/kfd/rls_parse.h"
#include "node/kfd/topology.h"
#include "snapshot/source.h"

struct kfd_state {
	const struct source_context *context;
	struct sample_request round;
	struct topology topology;
	struct process_table table;
	struct rls rls;
	bool rls_is_new; /* and of the same queues as the census */
	struct hqds hqds;
	bool has_mqds;
	uint64_t mqds_version; /* of the census, when mqds was last asked for */
};

#endif
