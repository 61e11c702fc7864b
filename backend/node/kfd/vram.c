#include "node/kfd/vram.h"

#include <stdlib.h>

#include "base/files.h"
#include "node/kfd/topology.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

/* A process has a file for every GPU; those of GPUs that it does not use are read this seldom. */
#define SCAN_INTERVAL_NS (5 * NS_PER_S)
/* We keep this many files open, well within the usual limit of 1024 descriptors. */
#define MOST_OPEN_FILES 192

static void list_context_files(const struct process_table *table, struct kfd_process *process,
			       uint32_t context)
{
	DIR *folder = files_open_folder(table->root_fd, "%s",
					kfd_context_path(process->id.pid, context).text);
	size_t most = LIMIT_GPUS * (process->context_count + 1);

	if (!folder)
		return;
	for (const struct dirent *entry; process->vram_count < most && (entry = readdir(folder));) {
		const char *suffix = text_after(entry->d_name, "vram_");
		int64_t gpu_id;
		bool is_new = true;

		if (!suffix || !text_to_int(suffix, 0, UINT32_MAX, &gpu_id))
			continue;
		for_each(file, process->vram, process->vram_count)
			is_new &= file->gpu_id != gpu_id || file->context != context;
		if (is_new)
			*ARRAY_PUSH(process->vram, process->vram_count) = (struct vram_file){
				.context = context, .gpu_id = (uint32_t)gpu_id, .fd = -1
			};
	}
	closedir(folder);
}

static void list_vram_files(struct process_table *table, struct kfd_process *process)
{
	size_t kept = 0;

	/* Secondary contexts come and go, so their files are listed anew. */
	for_each(file, process->vram, process->vram_count) {
		if (!file->context) {
			process->vram[kept++] = *file;
			continue;
		}
		table->open_files -= file->fd >= 0;
		files_close(&file->fd);
	}
	process->vram_count = kept;
	list_context_files(table, process, 0);
	for_each(context, process->contexts, process->context_count)
		list_context_files(table, process, *context);
}

static bool is_in_use(const struct kfd_process *process, const struct vram_file *file)
{
	return file->bytes.value || kfd_process_count_queues(process, file->gpu_id, QUEUE_COMPUTE);
}

static void read_vram_file(struct process_table *table, const struct kfd_process *process,
			   struct vram_file *file)
{
	char text[32];
	int64_t bytes;

	if (file->fd >= 0)
		table->open_files--;
	else
		file->fd = files_open(table->root_fd, "%s/vram_%u",
				      kfd_context_path(process->id.pid, file->context).text,
				      file->gpu_id);
	file->bytes = (struct opt_int){ 0 };
	/* The upper bound keeps the sum over all processes from overflowing. */
	if (file->fd >= 0 && files_reread(file->fd, text, sizeof(text)) > 0 &&
	    text_to_int(text_trim(text), 0, INT64_MAX / LIMIT_PROCESSES, &bytes))
		file->bytes = known_int(bytes);
	if (file->bytes.known && table->is_live && table->open_files < MOST_OPEN_FILES &&
	    is_in_use(process, file))
		table->open_files++;
	else
		files_close(&file->fd);
}

/* The driver evicts a process from all of its GPUs at once, so any of them tells. */
static void read_evictions(const struct process_table *table, struct kfd_process *process)
{
	uint64_t ms;

	if (files_read_u64(table->root_fd, &ms, KFD_SYSFS "/proc/%d/stats_%u/evicted_ms",
			   process->id.pid, process->queues[0].gpu_id) &&
	    ms <= INT64_MAX)
		process->evicted_ms = known_int((int64_t)ms);
}

void vram_update(struct process_table *table, int64_t now_ns)
{
	for_each(process, table->processes, table->count) {
		bool scans = process->is_listed && now_ns >= process->vram_scan_ns;

		if (scans) {
			list_vram_files(table, process);
			process->vram_scan_ns = now_ns + SCAN_INTERVAL_NS;
		}
		if (process->queue_count && (scans || process->state == PROCESS_UNKNOWN))
			read_evictions(table, process);
		for_each(file, process->vram, process->vram_count)
			if (scans || is_in_use(process, file))
				read_vram_file(table, process, file);
	}
}

void vram_forget(struct process_table *table, struct kfd_process *process)
{
	for_each(file, process->vram, process->vram_count) {
		table->open_files -= file->fd >= 0;
		files_close(&file->fd);
	}
	free(process->vram);
}
