#include "node/kfd/mqds_safety.h"

#include "qos/limits.h"
#include "qos/memory.h"

/* A GPU's SDMA descriptors lie in one buffer, engine after engine, with a page for each. */
#define SLOTS_PER_ENGINE 8
#define SLOT_BYTES 512
/* We assume this many XCCs of a GPU whose topology is hidden from us. */
#define MOST_XCCS 8

static int64_t xccs_of(const struct topology_node *node)
{
	return node && node->gpu.xccs.known ? node->gpu.xccs.value : MOST_XCCS;
}

/* The XGMI engines come last, where there are any. */
static bool may_be_on_last_engine(const struct topology_node *node, const struct kfd_queue *queue)
{
	return queue->type != QUEUE_COMPUTE && (queue->is_xgmi || queue->type == QUEUE_UNKNOWN ||
						!node || !node->xgmi_engines.value);
}

/*
 * Checks that @xccs descriptors can be read from every SDMA queue of the GPU without leaving the
 * buffer. Only the runlist tells their slots, so it must list them all.
 */
static enum mqds_safety check_slots(const struct topology_node *node,
				    const struct process_table *table, const struct rls *rls,
				    int64_t xccs)
{
	uint32_t gpu_id = (uint32_t)node->gpu.gpu_id.value;
	const struct rls_node *runlist = rls_find(rls, gpu_id);
	uint64_t last_engine =
		(uint64_t)node->sdma_engines.value + (uint64_t)node->xgmi_engines.value - 1;
	size_t running = 0, existing = 0;

	if (!runlist || !runlist->is_whole || !node->sdma_engines.known ||
	    !node->xgmi_engines.known || node->queues_per_engine.value != SLOTS_PER_ENGINE ||
	    xccs > MOST_XCCS)
		return MQDS_UNSURE;
	for_each(process, runlist->processes, runlist->process_count) {
		for_each(queue, process->queues, process->queue_count) {
			int64_t slot = (int64_t)(queue->mqd_address & 0xfff) / SLOT_BYTES;

			if (queue->type != QUEUE_SDMA)
				continue;
			if (queue->sdma_engine >= last_engine && slot + xccs > SLOTS_PER_ENGINE)
				return MQDS_UNSAFE;
			running++;
		}
	}
	for_each(process, table->processes, table->count)
		existing += kfd_process_count_queues(process, gpu_id, QUEUE_SDMA);
	return running == existing ? MQDS_SAFE : MQDS_UNSURE;
}

/*
 * Walks each context's queues newest first, as the driver does. @cleared holds, for each GPU, the
 * largest number of XCCs for which check_slots() has already passed.
 */
static enum mqds_safety check_process(const struct topology *topology,
				      const struct process_table *table, const struct rls *rls,
				      const struct kfd_process *process, int64_t *cleared)
{
	int64_t xccs = 1;

	for (size_t i = process->queue_count; i-- > 0;) {
		const struct kfd_queue *queue = &process->queues[i];
		const struct topology_node *node = topology_find(topology, queue->gpu_id);

		if (i + 1 < process->queue_count && queue[1].context != queue->context)
			xccs = 1;
		if (queue->type == QUEUE_COMPUTE)
			xccs = MAX(xccs, xccs_of(node));
		if (xccs == 1 || !may_be_on_last_engine(node, queue))
			continue;
		if (!rls || !node || queue->type == QUEUE_UNKNOWN)
			return MQDS_UNSURE;
		if (cleared[node - topology->nodes] >= xccs)
			continue;
		enum mqds_safety verdict = check_slots(node, table, rls, xccs);

		if (verdict != MQDS_SAFE)
			return verdict;
		cleared[node - topology->nodes] = xccs;
	}
	return MQDS_SAFE;
}

enum mqds_safety mqds_safety_evaluate(const struct topology *topology,
				      const struct process_table *table, const struct rls *rls,
				      pid_t *suspect)
{
	int64_t cleared[LIMIT_GPUS] = { 0 };

	for_each(process, table->processes, table->count) {
		enum mqds_safety verdict = check_process(topology, table, rls, process, cleared);

		*suspect = process->id.pid;
		if (verdict != MQDS_SAFE)
			return verdict;
	}
	return MQDS_SAFE;
}

bool mqds_safety_needs_check(const struct topology *topology)
{
	for_each(node, topology->nodes, topology->count)
		if (xccs_of(node) > 1)
			return true;
	return !topology->is_listed || topology->problem[0];
}
