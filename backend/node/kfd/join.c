#include "node/kfd/join.h"
#include "node/kfd/slot_decode.h"

#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"

struct doorbell_entry {
	uint32_t gpu_id, doorbell;
	const struct rls_queue *queue;
};

void join_gpus(struct kfd_state *kfd)
{
	struct topology *topology = &kfd->topology;

	if (kfd->table.is_live && topology->is_listed)
		return;
	for_each(node, kfd->rls.nodes, kfd->rls.count)
		topology_add_gpu(topology, node->node, node->gpu_id);
	for_each(node, kfd->hqds.nodes, kfd->hqds.count)
		topology_add_gpu(topology, node->node, node->gpu_id);
	for_each(process, kfd->table.processes, kfd->table.count)
		for_each(queue, process->queues, process->queue_count)
			topology_add_gpu(topology, -1, queue->gpu_id);
}

static bool has_doorbell_from_mqd(const struct kfd_queue *queue)
{
	return queue->mqd && queue->mqd->descriptor.ring.doorbell.known;
}

/*
 * Gives a ring to the queues of one type that have no MQD. The table and the runlist are both in
 * order of age, so they pair up if none of those queues is missing from the runlist.
 */
static void set_rings_from_runlist(struct kfd_process *process, uint32_t gpu_id,
				   const struct rls_process *part, enum queue_type type)
{
	size_t running = 0, at = part->queue_count;

	for_each(entry, part->queues, part->queue_count)
		running += entry->type == type;
	if (running != kfd_process_count_queues(process, gpu_id, type))
		return;
	for_each(queue, process->queues, process->queue_count) {
		if (queue->gpu_id != gpu_id || queue->type != type)
			continue;
		while (part->queues[--at].type != type)
			;
		struct queue_ring ring = mqd_guess_ring(type, part->queues[at].write_address);

		ring.doorbell = known_int(part->queues[at].doorbell);
		if (!has_doorbell_from_mqd(queue) &&
		    (queue->ring.write_address.value != ring.write_address.value ||
		     queue->ring.doorbell.value != ring.doorbell.value)) {
			ring.base = queue->mqd ? queue->mqd->descriptor.ring.base : ring.base;
			kfd_queue_set_ring(queue, &ring);
		}
	}
}

static int compare_doorbells(const void *left, const void *right)
{
	const struct doorbell_entry *one = left, *other = right;

	return one->gpu_id != other->gpu_id ? COMPARE(one->gpu_id, other->gpu_id)
					    : COMPARE(one->doorbell, other->doorbell);
}

/* Under MES, and without a scheduler, there is never a runlist, however busy the GPU is. */
static bool uses_runlist(const struct kfd_state *kfd, const struct rls_node *runlist)
{
	const struct topology_node *node = topology_find(&kfd->topology, runlist->gpu_id);

	if (node && node->gpu.scheduler != SCHEDULER_UNKNOWN)
		return node->gpu.scheduler == SCHEDULER_CPSCH;
	for_each(other, kfd->rls.nodes, kfd->rls.count)
		if (other->is_active)
			return true;
	return false;
}

/* Returns whether the runlist has queues of @pid, or of an unknown process that may be @pid. */
static bool may_list_process(const struct rls_node *runlist, pid_t pid)
{
	for_each(part, runlist->processes, runlist->process_count)
		if (part->queue_count && (!part->pid || part->pid == pid))
			return true;
	return false;
}

static struct opt_bool is_in_runlist(const struct kfd_state *kfd,
				     const struct doorbell_entry *doorbells, size_t count,
				     pid_t pid, const struct kfd_queue *queue)
{
	const struct rls_node *runlist = rls_find(&kfd->rls, queue->gpu_id);
	struct doorbell_entry key = { queue->gpu_id, (uint32_t)queue->ring.doorbell.value, NULL };

	if (!runlist || !uses_runlist(kfd, runlist))
		return (struct opt_bool){ 0 };
	if (!queue->ring.doorbell.known)
		return (struct opt_bool){ .known = runlist->is_whole &&
						   !may_list_process(runlist, pid) };
	const struct doorbell_entry *match =
		array_search(&key, doorbells, count, sizeof(key), compare_doorbells);
	bool is_listed = match && match->queue->type == queue->type &&
			 (queue->type == QUEUE_SDMA ||
			  match->queue->write_address == (uint64_t)queue->ring.write_address.value);

	return (struct opt_bool){ .known = is_listed || runlist->is_whole, .value = is_listed };
}

void join_runlists(struct kfd_state *kfd)
{
	struct doorbell_entry *doorbells = NULL;
	size_t count = 0;

	for_each(node, kfd->rls.nodes, kfd->rls.count) {
		for_each(part, node->processes, node->process_count) {
			struct kfd_process *owner = process_table_find(&kfd->table, part->pid);

			for_each(queue, part->queues, part->queue_count)
				*ARRAY_PUSH(doorbells, count) =
					(struct doorbell_entry){ node->gpu_id, queue->doorbell,
								 queue };
			if (!owner || !part->pid || !node->is_whole)
				continue;
			set_rings_from_runlist(owner, node->gpu_id, part, QUEUE_COMPUTE);
			set_rings_from_runlist(owner, node->gpu_id, part, QUEUE_SDMA);
		}
	}
	array_sort(doorbells, count, sizeof(*doorbells), compare_doorbells);
	for_each(process, kfd->table.processes, kfd->table.count)
		for_each(queue, process->queues, process->queue_count)
			queue->in_runlist =
				is_in_runlist(kfd, doorbells, count, process->id.pid, queue);
	free(doorbells);
}

/*
 * Marks the slots that hold @queue, and returns whether there are any. A doorbell can be reused
 * between two reads, so the write index's address must agree too.
 */
static bool assign_slots(struct hqds_node *node, const struct queue_ring *rings, pid_t pid,
			 struct kfd_queue *queue)
{
	bool is_mapped = false;

	for (size_t i = 0; i < node->slot_count; i++) {
		if (!rings[i].doorbell.known ||
		    rings[i].doorbell.value != queue->ring.doorbell.value ||
		    rings[i].write_address.value != queue->ring.write_address.value)
			continue;
		node->slots[i].pid = known_int(pid);
		node->slots[i].queue_id = queue->id;
		if (!queue->ring.base.known)
			queue->ring.base = rings[i].base;
		is_mapped = true;
	}
	return is_mapped;
}

static bool uses_mes(const struct kfd_state *kfd, uint32_t gpu_id)
{
	const struct topology_node *node = topology_find(&kfd->topology, gpu_id);

	return node && node->gpu.scheduler == SCHEDULER_MES;
}

/*
 * MES may leave out an idle queue, or any queue while slots are short. So a queue in no slot is
 * known to be unscheduled only if its work waits while slots are free.
 */
static struct opt_bool is_scheduled_under_mes(const struct kfd_queue *queue, bool is_mapped,
					      bool has_room)
{
	return (struct opt_bool){
		is_mapped || (has_room && queue->progress.state == PROGRESS_STUCK), is_mapped
	};
}

static void join_gpu_slots(struct kfd_state *kfd, struct hqds_node *node)
{
	struct queue_ring *rings = memory_alloc(node->slot_count, sizeof(*rings));
	bool is_mes = uses_mes(kfd, node->gpu_id), has_room = false;

	for_each(slot, node->slots, node->slot_count) {
		slot->pid = slot->queue_id = (struct opt_int){ 0 };
		if (hqds_is_active(slot))
			rings[slot - node->slots] = slot_decode_ring(slot);
		else
			has_room |= slot->kind == HQD_CP && !kfd->hqds.dump.problem[0];
	}
	for_each(process, kfd->table.processes, kfd->table.count) {
		for_each(queue, process->queues, process->queue_count) {
			if (queue->gpu_id != node->gpu_id || queue->type != QUEUE_COMPUTE ||
			    !queue->ring.doorbell.known)
				continue;
			bool is_mapped = assign_slots(node, rings, process->id.pid, queue);

			if (is_mes)
				queue->in_runlist =
					is_scheduled_under_mes(queue, is_mapped, has_room);
		}
	}
	free(rings);
}

void join_slots(struct kfd_state *kfd)
{
	for_each(node, kfd->hqds.nodes, kfd->hqds.count)
		join_gpu_slots(kfd, node);
}

bool join_needs_slots(const struct kfd_state *kfd)
{
	for_each(process, kfd->table.processes, kfd->table.count)
		for_each(queue, process->queues, process->queue_count)
			if (queue->progress.state == PROGRESS_STUCK && uses_mes(kfd, queue->gpu_id))
				return true;
	return false;
}
