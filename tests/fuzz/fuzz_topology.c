/* The input is every file of two GPU nodes. */
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz.h"
#include "kfd/topology.h"
#include "qos/memory.h"
#include "qos/text.h"

static char root[] = "/tmp/fuzz-topology-XXXXXX";

static int remove_entry(const char *path, const struct stat *entry, int kind, struct FTW *walk)
{
	(void)entry, (void)kind, (void)walk;
	return remove(path);
}

static void remove_tree(void)
{
	nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void link_file(int root_fd, int node, const char *name, const char *target)
{
	char path[128];

	text_format(path, sizeof(path), KFD_SYSFS "/topology/nodes/%d/%s", node, name);
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdirat(root_fd, path, 0700);
	}
	if (symlinkat(target, root_fd, path) != 0)
		abort();
}

static int make_tree(const char *input)
{
	int root_fd = open(memory_require(mkdtemp(root)), O_RDONLY | O_DIRECTORY);

	atexit(remove_tree);
	for (int node = 1; node <= 2; node++) {
		link_file(root_fd, node, "properties", input);
		link_file(root_fd, node, "gpu_id", input);
		link_file(root_fd, node, "mem_banks/0/properties", input);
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
