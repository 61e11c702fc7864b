/*
 * Reads the list of GPUs from KFD's topology in sysfs. KFD calls each GPU, or each partition of a
 * card, a node. The nodes' files are read again only when the topology changes.
 */
#ifndef NODE_KFD_TOPOLOGY_H
#define NODE_KFD_TOPOLOGY_H

#include <stddef.h>

#include "base/arena.h"
#include "qos/gpu.h"

#define KFD_SYSFS "sys/class/kfd/kfd"

struct topology_node {
	/* This has the members that stay the same while the node exists. */
	struct gpu gpu;
	/* This is gfx_target_version, in which 90402 stands for gfx942. */
	struct opt_int version;
	/* The PCI domain, the PCI bus, device and function, and the card's serial number. */
	struct opt_int domain, location, unique_id;
	struct opt_int sdma_engines, xgmi_engines, queues_per_engine;
	/* How many processes it runs without time slicing. */
	struct opt_int process_slots;
};

/* A topology starts zeroed. It has no lock, so each thread keeps its own. */
struct topology {
	struct topology_node *nodes;
	size_t count;
	bool is_listed;
	/* This says why sysfs could not be listed, or what is missing from the list. */
	char problem[256];
	/* A hash that changes when the nodes have to be read again. */
	uint64_t fingerprint;
	struct arena arena;
};

/* Brings @topology up to date with the sysfs below @root_fd. */
void topology_update(struct topology *topology, int root_fd);
void topology_free(struct topology *topology);

/* Returns the node of that GPU, or NULL. */
const struct topology_node *topology_find(const struct topology *topology, uint32_t gpu_id);

/*
 * Adds a GPU that a debugfs file or a queue names, unless it is listed. @number is its topology
 * node, or -1 if that is not given.
 */
void topology_add_gpu(struct topology *topology, int number, uint32_t gpu_id);

#endif
