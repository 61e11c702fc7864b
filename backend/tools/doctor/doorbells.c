#include "tools/doctor/doorbells.h"

#include <fcntl.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/maps.h"
#include "base/worker.h"
#include "qos/memory.h"
#include "qos/text.h"

/* The file offset of a mapping of /dev/kfd encodes the kind of mapping and the GPU's ID. */
#define KIND_SHIFT 62
#define KIND_DOORBELL 3
#define GPU_ID_SHIFT 46
#define GPU_ID_MASK 0xffff

/* This is the state of one read. The worker owns it, root_fd included, if the read hangs. */
struct doorbell_search {
	int root_fd;
	pid_t pid;
	bool is_read;
	bool is_mapped[GPU_ID_MASK + 1]; /* by GPU ID */
};

static void note_doorbell_mapping(void *context, const struct maps_entry *mapping)
{
	struct doorbell_search *search = context;

	if (mapping->offset >> KIND_SHIFT == KIND_DOORBELL &&
	    text_after(mapping->path, "/dev/kfd") && text_equal(mapping->rights, "rw-s"))
		search->is_mapped[mapping->offset >> GPU_ID_SHIFT & GPU_ID_MASK] = true;
}

static void read_memory_map(void *state)
{
	struct doorbell_search *search = state;

	search->is_read = maps_read(search->root_fd, search->pid, note_doorbell_mapping, search);
}

static void free_search(void *state)
{
	struct doorbell_search *search = state;

	files_close(&search->root_fd);
	free(search);
}

static void count_doorbells(const struct doorbell_search *search, const struct snapshot *snapshot,
			    const struct process *process, struct doorbell_info *found)
{
	bool is_counted[LIMIT_GPUS] = { 0 };

	for_each(queue, process->queues, process->queue_count) {
		const struct gpu *gpu = snapshot_gpu(snapshot, queue->gpu_id);

		if (!gpu || is_counted[gpu->index])
			continue;
		is_counted[gpu->index] = true;
		if (search->is_mapped[gpu->gpu_id.value & GPU_ID_MASK]) {
			found->mapped++;
		} else {
			found->lacking_pid = process->id.pid;
			found->lacking_gpu = gpu->index;
		}
	}
}

static void check_process(int root_fd, const struct snapshot *snapshot,
			  const struct process *process, int64_t timeout_ns,
			  struct doorbell_info *found)
{
	struct doorbell_search *search = memory_alloc(1, sizeof(*search));

	search->root_fd = fcntl(root_fd, F_DUPFD_CLOEXEC, 0);
	search->pid = process->id.pid;
	if (!worker_run_for("doorbells", read_memory_map, free_search, search, timeout_ns)) {
		found->stuck_pid = process->id.pid;
		return;
	}
	if (search->is_read)
		count_doorbells(search, snapshot, process, found);
	else
		found->unread_pid = process->id.pid;
	free_search(search);
}

struct doorbell_info doorbells_find(int root_fd, const struct snapshot *snapshot, pid_t pid,
				    int64_t timeout_ns)
{
	struct doorbell_info found = { 0 };

	for_each(process, snapshot->processes, snapshot->process_count)
		if (!found.stuck_pid && process->queue_count && (!pid || process->id.pid == pid))
			check_process(root_fd, snapshot, process, timeout_ns, &found);
	return found;
}
