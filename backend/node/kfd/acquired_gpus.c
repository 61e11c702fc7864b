#include "node/kfd/acquired_gpus.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "node/kfd/debugfs.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

#define RENDER_NODE "/renderD"

/* The GPUs for which only the process's open files can tell. */
struct doubtful_gpus {
	/* These are their render minors. */
	int minors[LIMIT_GPUS];
	size_t count;
};

static const struct topology_node *find_first_gpu_in_use(const struct topology *topology,
							 const struct kfd_process *process)
{
	const struct topology_node *first = NULL;

	for_each(queue, process->queues, process->queue_count) {
		const struct topology_node *node = topology_find(topology, queue->gpu_id);

		/* A GPU that is hidden from us could be the first of all. */
		if (!node)
			return topology->nodes;
		if (!first || node < first)
			first = node;
	}
	return first;
}

static bool has_queue_on(const struct kfd_process *process, uint32_t gpu_id)
{
	for_each(queue, process->queues, process->queue_count)
		if (queue->gpu_id == gpu_id && !queue->context)
			return true;
	return false;
}

/* Settles one GPU by what KFD itself shows, or else adds it to @doubtful. */
static struct hold_outcome check_gpu(int root_fd, const struct kfd_process *process,
				     const struct topology_node *node,
				     struct doubtful_gpus *doubtful)
{
	uint32_t gpu_id = (uint32_t)node->gpu.gpu_id.value;
	int minor = (int)node->gpu.render_minor.value;
	uint64_t bytes, pasid;

	if (!node->gpu.gpu_id.known || has_queue_on(process, gpu_id))
		return hold_outcome(HOLD_OK, 0);
	/* The process has this file for exactly the GPUs that it may use. */
	if (!files_read_u64(root_fd, &bytes, KFD_SYSFS "/proc/%d/vram_%u", process->id.pid, gpu_id))
		return errno == ENOENT || errno == ENODEV
			       ? hold_outcome(HOLD_OK, 0)
			       : hold_outcome(HOLD_HAZARDS_UNKNOWN, errno);
	if (bytes)
		return hold_outcome(HOLD_OK, 0);
	if (files_read_u64(root_fd, &pasid, KFD_DEBUGFS "/proc/%d/pasid_%u", process->id.pid,
			   gpu_id))
		return pasid ? hold_outcome(HOLD_OK, 0) : hold_outcome(HOLD_UNACQUIRED_GPU, minor);
	if (node->gpu.render_minor.known)
		doubtful->minors[doubtful->count++] = minor;
	return hold_outcome(HOLD_OK, 0);
}

/*
 * On drivers with one PASID for each process, acquiring a render node gives it that PASID. On the
 * others, an open render node has to count as acquired.
 */
static bool is_acquired(int root_fd, const struct kfd_process *process, uint32_t fd)
{
	char text[4096];
	const char *line;

	if (!process->pasid ||
	    files_read(root_fd, text, sizeof(text), "proc/%d/fdinfo/%u", process->id.pid, fd) < 0 ||
	    !(line = strstr(text, "\npasid:")))
		return true;
	return strtoul(line + strlen("\npasid:"), NULL, 10) == process->pasid;
}

/*
 * Removes from @doubtful the GPUs whose render nodes the process has acquired. It goes by the
 * links' text, because a stat() of the job's files could hang on a network file system. Returns 0
 * or an errno value.
 */
static int remove_open_gpus(int root_fd, const struct kfd_process *process,
			    struct doubtful_gpus *doubtful)
{
	DIR *folder = files_open_folder(root_fd, "proc/%d/fd", process->id.pid);
	int cause = 0;
	uint32_t fd;

	if (!folder)
		return errno;
	for (const struct dirent *entry;
	     doubtful->count && (entry = files_next_numbered(folder, &fd));) {
		char path[PATH_MAX] = "";

		if (readlinkat(dirfd(folder), entry->d_name, path, sizeof(path) - 1) < 0 &&
		    (errno == EACCES || errno == EPERM))
			cause = errno;
		const char *name = text_after(strrchr(path, '/') ?: "", RENDER_NODE);

		for (size_t i = 0; name && i < doubtful->count; i++)
			if (doubtful->minors[i] == strtol(name, NULL, 10) &&
			    is_acquired(root_fd, process, fd))
				doubtful->minors[i] = doubtful->minors[--doubtful->count];
	}
	closedir(folder);
	return cause;
}

/* A process loses its memory before its files, and the driver then refuses SUSPEND by itself. */
static bool has_lost_memory(int root_fd, pid_t pid)
{
	char path[32], target[1];

	text_format(path, sizeof(path), "proc/%d/exe", pid);
	return readlinkat(root_fd, path, target, sizeof(target)) < 0 &&
	       (errno == ENOENT || errno == ESRCH);
}

struct hold_outcome acquired_gpus_check(int root_fd, const struct topology *topology,
					struct kfd_process *process)
{
	const struct topology_node *first = find_first_gpu_in_use(topology, process);

	if (!first)
		return hold_outcome(HOLD_OK, 0);
	size_t from = (size_t)(first - topology->nodes);
	size_t end = topology->count - MIN(process->last_gpus_acquired, topology->count);
	struct doubtful_gpus doubtful = { .count = 0 };

	for (size_t i = from; i < end; i++) {
		struct hold_outcome outcome =
			check_gpu(root_fd, process, &topology->nodes[i], &doubtful);

		if (outcome.cause)
			return outcome;
	}
	int cause = doubtful.count ? remove_open_gpus(root_fd, process, &doubtful) : 0;

	if (!doubtful.count)
		process->last_gpus_acquired = topology->count - MIN(from, end);
	else if (!has_lost_memory(root_fd, process->id.pid))
		return cause ? hold_outcome(HOLD_HAZARDS_UNKNOWN, cause)
			     : hold_outcome(HOLD_UNACQUIRED_GPU, doubtful.minors[0]);
	return hold_outcome(HOLD_OK, 0);
}
