#include "helpers/hold/kfd_sysfs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/hash.h"
#include "hold/protocol/holder_identity.h"
#include "qos/memory.h"
#include "qos/text.h"

#define NODES_PATH "sys/class/kfd/kfd/topology/nodes"
#define VERSION_KEY "gfx_target_version "
#define FIRST_COSTLY_VERSION 110000
#define LAST_COSTLY_VERSION 110003

DIR *kfd_sysfs_open_queues(int root_fd, pid_t pid)
{
	return files_open_folder(root_fd, KFD_PROCESSES_PATH "/%d/queues", pid);
}

bool kfd_sysfs_has_queues(int root_fd, pid_t pid)
{
	DIR *queues = kfd_sysfs_open_queues(root_fd, pid);
	uint32_t id;
	bool any = queues && files_next_numbered(queues, &id);

	if (queues)
		closedir(queues);
	return any;
}

/* Sysfs gives every new folder a new inode number, whereas the driver reuses queue ids. */
struct queue_listing kfd_sysfs_list_queues(DIR *queues)
{
	struct queue_listing listing = { 0 };
	const struct dirent *entry;
	uint32_t id;

	rewinddir(queues);
	for (; (entry = files_next_numbered(queues, &id)); listing.count++)
		listing.digest = hash64_add(listing.digest, entry->d_ino);
	return listing;
}

uint64_t kfd_sysfs_count_subfolders(int root_fd, pid_t pid, DIR *queues)
{
	struct stat process, listed, ours;
	char path[64];

	text_format(path, sizeof(path), KFD_PROCESSES_PATH "/%d", pid);
	if (fstatat(root_fd, path, &process, 0) ||
	    fstatat(root_fd, text_append(path, sizeof(path), "/queues"), &listed, 0) ||
	    fstat(dirfd(queues), &ours) || listed.st_ino != ours.st_ino)
		return 0;
	return process.st_nlink;
}

static bool has_queue_on(DIR *queues, uint64_t gpu_id)
{
	uint64_t queue_gpu_id;
	uint32_t id;

	rewinddir(queues);
	while (files_next_numbered(queues, &id))
		if (files_read_u64(dirfd(queues), &queue_gpu_id, "%u/gpuid", id) &&
		    queue_gpu_id == gpu_id)
			return true;
	return false;
}

static bool is_costly_node(int nodes_fd, uint32_t node)
{
	char text[4096];
	const char *line;
	long version;

	if (files_read(nodes_fd, text, sizeof(text), "%u/properties", node) < 0 ||
	    !(line = strstr(text, VERSION_KEY)))
		return false;
	version = strtol(line + strlen(VERSION_KEY), NULL, 10);
	return version >= FIRST_COSTLY_VERSION && version <= LAST_COSTLY_VERSION;
}

bool kfd_sysfs_debug_mode_is_costly(int root_fd, DIR *queues)
{
	/* The topology is read once, and on most nodes there is then nothing more to do. */
	static uint64_t *costly_gpus;
	static size_t costly_count;
	static bool has_read_topology;
	DIR *nodes = has_read_topology ? NULL : files_open_folder(root_fd, NODES_PATH);
	uint64_t id;
	uint32_t node;

	if (nodes) {
		while (files_next_numbered(nodes, &node))
			if (is_costly_node(dirfd(nodes), node) &&
			    files_read_u64(dirfd(nodes), &id, "%u/gpu_id", node))
				*ARRAY_PUSH(costly_gpus, costly_count) = id;
		closedir(nodes);
		has_read_topology = true;
	}
	for_each(gpu_id, costly_gpus, costly_count)
		if (has_queue_on(queues, *gpu_id))
			return true;
	return false;
}
