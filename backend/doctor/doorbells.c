#include "doctor/doorbells.h"

#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "util/files.h"
#include "util/lines.h"

/* KFD encodes what a mapping is in its offset. */
#define KIND_SHIFT 62
#define KIND_DOORBELL 3
#define GPU_ID_SHIFT 46
#define GPU_ID_MASK 0xffff

struct search {
	const struct snapshot *snapshot;
	bool is_mapped[LIMIT_GPUS];
};

static void take_mapping(void *context, char *line, size_t length)
{
	static const char shared[] = " rw-s ";
	struct search *search = context;
	const char *rights = length && strstr(line, " /dev/kfd") ? strstr(line, shared) : NULL;
	uint64_t offset = rights ? strtoull(rights + strlen(shared), NULL, 16) : 0;

	if (offset >> KIND_SHIFT != KIND_DOORBELL)
		return;
	const struct gpu *gpu = snapshot_gpu(
		search->snapshot, known_int((int64_t)(offset >> GPU_ID_SHIFT & GPU_ID_MASK)));

	if (gpu)
		search->is_mapped[gpu->index] = true;
}

static bool read_map(int root_fd, pid_t pid, struct search *search)
{
	struct lines lines = { .handle = take_mapping, .context = search, .limit = 8 * KIB };
	int fd = files_open(root_fd, "proc/%d/maps", pid);
	bool is_read = fd >= 0 && lines_read(&lines, fd, LIMIT_DEBUGFS_BYTES);

	lines_finish(&lines);
	files_close(&fd);
	return is_read;
}

static void look_at(int root_fd, const struct snapshot *snapshot, const struct process *process,
		    struct doorbell_evidence *found)
{
	struct search search = { .snapshot = snapshot };
	bool is_counted[LIMIT_GPUS] = { 0 };

	if (!read_map(root_fd, process->id.pid, &search)) {
		found->unread_pid = process->id.pid;
		return;
	}
	for_each(queue, process->queues, process->queue_count) {
		const struct gpu *gpu = snapshot_gpu(snapshot, queue->gpu_id);

		if (!gpu || is_counted[gpu->index])
			continue;
		is_counted[gpu->index] = true;
		if (search.is_mapped[gpu->index]) {
			found->mapped++;
		} else {
			found->lacking_pid = process->id.pid;
			found->lacking_gpu = gpu->index;
		}
	}
}

struct doorbell_evidence doorbells_look(int root_fd, const struct snapshot *snapshot, pid_t pid)
{
	struct doorbell_evidence found = { 0 };

	for_each(process, snapshot->processes, snapshot->process_count)
		if (process->queue_count && (!pid || process->id.pid == pid))
			look_at(root_fd, snapshot, process, &found);
	return found;
}
