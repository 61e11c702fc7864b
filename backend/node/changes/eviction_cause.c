#include "node/changes/eviction_cause.h"

#include "base/files.h"
#include "qos/memory.h"

/* Inference servers fill up to 95% of a GPU on purpose, and are not evicted for that. */
#define FULL_PERCENT 97

struct strbuf eviction_cause(int root_fd, const struct snapshot *snapshot,
			     const struct process *process)
{
	uint64_t is_balancing;

	for_each(queue, process->queues, process->queue_count) {
		const struct gpu *gpu = snapshot_gpu(snapshot, queue->gpu_id);

		if (!gpu || !gpu->vram_used_bytes.known || gpu->vram_total_bytes.value <= 0)
			continue;
		double percent = 100.0 * (double)gpu->vram_used_bytes.value /
				 (double)gpu->vram_total_bytes.value;

		if (percent >= FULL_PERCENT)
			return strbuf_format(
				"; the likely cause is that GPU %d's memory is %.0f%% full",
				gpu->index, percent);
	}
	if (files_read_u64(root_fd, &is_balancing, "proc/sys/kernel/numa_balancing") &&
	    is_balancing)
		return strbuf_format("; a likely cause is that kernel.numa_balancing is on");
	return (struct strbuf){ 0 };
}
