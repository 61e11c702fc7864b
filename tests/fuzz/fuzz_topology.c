/* Fuzzes the reader of KFD's topology. The input is the contents of every file of two GPU nodes. */
#include "fuzz.h"
#include "node/kfd/topology.h"
#include "qos/memory.h"
#include "qos/text.h"

static int make_tree(const char *input)
{
	static const char *const names[] = { "properties", "gpu_id", "mem_banks/0/properties" };
	int root_fd = fuzz_open_tree();
	char path[128];

	for (int node = 1; node <= 2; node++) {
		for_each(name, names, ARRAY_SIZE(names)) {
			text_format(path, sizeof(path), KFD_SYSFS "/topology/nodes/%d/%s", node,
				    *name);
			scratch_tree_link(path, input);
		}
	}
	return root_fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static int root_fd = -1;
	const char *input = fuzz_file(bytes, size);
	struct topology topology = { 0 };

	if (root_fd < 0)
		root_fd = make_tree(input);
	topology_update(&topology, root_fd);
	assert(topology.is_listed);
	fuzz_check_clean(topology.problem);
	topology_free(&topology);
	return 0;
}
