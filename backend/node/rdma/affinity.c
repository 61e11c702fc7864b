#include "node/rdma/affinity.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "node/rdma/ports.h"
#include "qos/memory.h"
#include "qos/text.h"

#define PATH_SIZE 512

struct pci_location {
	/* This is like "pci0000:00/0000:00:01.1/...", or empty if the device is not on PCI. */
	char path[PATH_SIZE];
	struct opt_int numa_node;
};

static struct pci_location read_pci_location(int root_fd, const char *folder, const char *name,
					     const char *numa_file)
{
	char link[PATH_SIZE], target[PATH_SIZE] = "";
	struct pci_location place = { 0 };
	uint64_t node;

	text_format(link, sizeof(link), "%s/%s", folder, name);
	const char *root = readlinkat(root_fd, link, target, sizeof(target) - 1) > 0
				   ? strstr(target, "/pci")
				   : NULL;

	if (root)
		text_format(place.path, sizeof(place.path), "%s", root + 1);
	/* The kernel's -1, for no node, does not parse. */
	if (files_read_u64(root_fd, &node, "%s/%s", link, numa_file))
		place.numa_node = known_int((int64_t)node);
	return place;
}

/* Returns an enum gpu_distance, or more than that for each further bridge that the two share. */
static int compute_closeness(const struct pci_location *one, const struct pci_location *other)
{
	int shared = 0;

	for (size_t i = 0; one->path[i] && one->path[i] == other->path[i]; i++)
		shared += one->path[i] == '/';
	if (shared)
		return DISTANCE_HOST_BRIDGE + shared - 1;
	if (one->numa_node.known && other->numa_node.known &&
	    one->numa_node.value == other->numa_node.value)
		return DISTANCE_NUMA_NODE;
	return DISTANCE_UNKNOWN;
}

static void add_nearest_gpus(struct snapshot *draft, struct rdma_port *port,
			     const struct pci_location *nic, const struct pci_location *gpus)
{
	int best = DISTANCE_UNKNOWN;

	for (size_t i = 0; i < draft->gpu_count; i++)
		best = MAX(best, compute_closeness(nic, &gpus[i]));
	for (size_t i = 0; best != DISTANCE_UNKNOWN && i < draft->gpu_count; i++)
		if (compute_closeness(nic, &gpus[i]) == best)
			*ARENA_PUSH(draft->arena, port->nearest_gpus, port->nearest_gpu_count) =
				(struct near_gpu){ draft->gpus[i].index,
						   (enum gpu_distance)MIN(best, DISTANCE_SWITCH) };
}

void affinity_add(struct snapshot *draft, int root_fd)
{
	if (!draft->gpu_count || !draft->rdma.port_count)
		return;
	struct pci_location *gpus = memory_alloc(draft->gpu_count, sizeof(*gpus));

	for (size_t i = 0; i < draft->gpu_count; i++) {
		const char *pci = draft->gpus[i].pci;

		if (i > 0 && text_equal(pci, draft->gpus[i - 1].pci))
			gpus[i] = gpus[i - 1];
		else if (pci)
			gpus[i] =
				read_pci_location(root_fd, "sys/bus/pci/devices", pci, "numa_node");
	}
	for_each(port, draft->rdma.ports, draft->rdma.port_count) {
		struct pci_location nic =
			read_pci_location(root_fd, RDMA_SYSFS, port->device, "device/numa_node");

		add_nearest_gpus(draft, port, &nic, gpus);
	}
	free(gpus);
}
