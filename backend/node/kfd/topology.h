/* The GPU nodes of KFD's topology. They are read again only when they change. */
#ifndef NODE_KFD_TOPOLOGY_H
#define NODE_KFD_TOPOLOGY_H

#include <stddef.h>

#include "base/arena.h"
#include "qos/gpu.h"

#define KFD_SYSFS "sys/class/kfd/kfd"

struct topology_node {
	struct gpu gpu;		/* all that does not change while it exists */
	struct opt_int version; /* gfx_target_version: 90402 is gfx942 */
	struct opt_int domain, location, unique_id;
	struct opt_int sdma_engines, xgmi_engines, queues_per_engine;
	struct opt_int process_slots; /* processes that it runs without time slicing */
};

/* Starts zeroed. */
struct topology {
	struct topology_node *nodes;
	size_t count;
	bool is_listed;
	char problem[256]; /* why it is not listed, or what is missing from it */
	uint64_t fingerprint;
	struct arena arena;
};

void topology_update(struct topology *topology, int root_fd);
void topology_free(struct topology *topology);

/* NULL if there is none. */
const struct topology_node *topology_find(const struct topology *topology, uint32_t gpu_id);

/* Takes note of a GPU that a dump names. @number is its topology node, or -1 if not given. */
void topology_add_gpu(struct topology *topology, int number, uint32_t gpu_id);

#endif
