#include "node/kfd/sdma_slots.h"

#include "node/kfd/gpu_models.h"
#include "qos/memory.h"

#define PAGE_BYTES 4096
#define SLOT_BYTES 512
#define SLOTS_PER_PAGE (PAGE_BYTES / SLOT_BYTES)
/* The buffer starts with the scheduler's own descriptor, once for each XCC. */
#define SCHEDULER_MQD_BYTES 2048

/* What one runlist shows of the engines that include the last. */
struct listed_slots {
	struct sdma_slot_set own, all;
	/* This is the part of the runlist that has the last slot, or NULL. */
	const struct rls_process *last_owner;
};

/*
 * The buffer is mapped in whole pages, so the read is harmless unless the last slot ends one. It
 * does not on gfx10 and later, nor with an odd number of XCCs and 8 queues for each engine.
 */
static bool has_dangerous_slot(const struct topology_node *node)
{
	if (node->version.value > 0 && gpu_model_major(node->version.value) != 9)
		return false;
	if (!node->gpu.xccs.known || !node->sdma_engines.known || !node->queues_per_engine.known)
		return true;
	uint64_t slots = ((uint64_t)node->sdma_engines.value + (uint64_t)node->xgmi_engines.value) *
			 (uint64_t)node->queues_per_engine.value;
	uint64_t bytes = (uint64_t)node->gpu.xccs.value * SCHEDULER_MQD_BYTES + slots * SLOT_BYTES;

	return bytes % PAGE_BYTES == 0;
}

static int count_slots(struct sdma_slot_set set)
{
	return __builtin_popcountll(set.bits[0]) + __builtin_popcountll(set.bits[1]);
}

/* The XGMI engines come last, where there are any. */
static bool is_candidate(const struct topology_node *node, const struct kfd_queue *queue)
{
	if (queue->type == QUEUE_COMPUTE || queue->context)
		return false;
	return !node ||
	       ((queue->is_xgmi || queue->type == QUEUE_UNKNOWN || !node->xgmi_engines.value) &&
		has_dangerous_slot(node));
}

static bool is_in_doubt(const struct topology_node *node, const struct kfd_queue *queue)
{
	return is_candidate(node, queue) && !count_slots(queue->possible_slots);
}

bool sdma_slots_need_runlist(const struct topology *topology, const struct kfd_process *process)
{
	for_each(queue, process->queues, process->queue_count)
		if (is_in_doubt(topology_find(topology, queue->gpu_id), queue))
			return true;
	return false;
}

static struct listed_slots list_slots(const struct topology_node *node,
				      const struct rls_node *runlist, pid_t pid)
{
	uint64_t first = node->xgmi_engines.value ? (uint64_t)node->sdma_engines.value : 0;
	uint64_t last = (uint64_t)node->sdma_engines.value + (uint64_t)node->xgmi_engines.value - 1;
	struct listed_slots listed = { 0 };

	for_each(part, runlist->processes, runlist->process_count) {
		for_each(queue, part->queues, part->queue_count) {
			uint64_t in_page = queue->mqd_address % PAGE_BYTES / SLOT_BYTES;
			uint64_t slot = (uint64_t)queue->sdma_engine * SLOTS_PER_PAGE + in_page;

			if (queue->type != QUEUE_SDMA || queue->sdma_engine < first ||
			    slot / 64 >= ARRAY_SIZE(listed.all.bits))
				continue;
			if (queue->sdma_engine >= last && in_page == SLOTS_PER_PAGE - 1)
				listed.last_owner = part;
			listed.all.bits[slot / 64] |= UINT64_C(1) << slot % 64;
			if (part->pid == pid)
				listed.own.bits[slot / 64] |= UINT64_C(1) << slot % 64;
		}
	}
	return listed;
}

static bool is_on(const struct topology_node *node, const struct kfd_queue *queue)
{
	return queue->gpu_id == node->gpu.gpu_id.value;
}

static int count_everyones_candidates(const struct topology_node *node,
				      const struct process_table *everyone)
{
	int count = 0;

	for_each(process, everyone->processes, everyone->count)
		for_each(queue, process->queues, process->queue_count)
			count += is_on(node, queue) &&
				 (is_candidate(node, queue) || (queue->context && queue->is_xgmi));
	return count;
}

/* Returns the slots among which the queues in doubt must be, or none if that is not known. */
static struct sdma_slot_set place_queues(const struct topology_node *node,
					 const struct kfd_process *process,
					 const struct listed_slots *listed,
					 const struct process_table *everyone)
{
	struct sdma_slot_set unexplained = listed->own;
	int candidates = 0, in_doubt = 0;

	for_each(queue, process->queues, process->queue_count) {
		if (!is_on(node, queue))
			continue;
		candidates += is_candidate(node, queue);
		in_doubt += is_in_doubt(node, queue);
		for (size_t i = 0; i < ARRAY_SIZE(unexplained.bits); i++)
			unexplained.bits[i] &= ~queue->possible_slots.bits[i];
	}
	/* A slot that no cleared queue can have belongs to one of the others. */
	if (count_slots(unexplained) == in_doubt)
		return unexplained;
	if (count_slots(listed->own) == candidates)
		return listed->own;
	/* Either another process has the last slot, or all queues are listed and none has it. */
	if (listed->last_owner ? listed->last_owner->pid != 0
			       : everyone && count_everyones_candidates(node, everyone) ==
						     count_slots(listed->all))
		return (struct sdma_slot_set){ { UINT64_MAX, UINT64_MAX } };
	return (struct sdma_slot_set){ 0 };
}

static enum sdma_verdict check_gpu(const struct topology_node *node, struct kfd_process *process,
				   const struct rls *rls, const struct process_table *everyone)
{
	const struct rls_node *runlist =
		node ? rls_find(rls, (uint32_t)node->gpu.gpu_id.value) : NULL;

	if (!runlist || !runlist->is_whole || !node->sdma_engines.known)
		return SDMA_UNSURE;
	struct listed_slots listed = list_slots(node, runlist, process->id.pid);

	if (listed.last_owner && listed.last_owner->pid == process->id.pid)
		return SDMA_IN_LAST_SLOT;
	struct sdma_slot_set slots = place_queues(node, process, &listed, everyone);

	for_each(queue, process->queues, process->queue_count)
		if (is_on(node, queue) && is_in_doubt(node, queue))
			queue->possible_slots = slots;
	return count_slots(slots) ? SDMA_CLEAR : SDMA_UNSURE;
}

enum sdma_verdict sdma_slots_check(const struct topology *topology, struct kfd_process *process,
				   const struct rls *rls, const struct process_table *everyone)
{
	enum sdma_verdict worst = SDMA_CLEAR;

	for_each(queue, process->queues, process->queue_count) {
		const struct topology_node *node = topology_find(topology, queue->gpu_id);
		enum sdma_verdict verdict = is_in_doubt(node, queue)
						    ? check_gpu(node, process, rls, everyone)
						    : SDMA_CLEAR;

		worst = MAX(worst, verdict);
	}
	return worst;
}
