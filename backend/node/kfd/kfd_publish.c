#include "node/kfd/kfd_publish.h"

#include "node/kfd/slot_decode.h"
#include "qos/limits.h"
#include "qos/memory.h"

#define AQL_PACKET_BYTES 64

/* A captured tree always gets every detail, since that is what people open it for. */
static bool wants_detail(const struct kfd_state *kfd, enum detail detail)
{
	return kfd->context->settings->root || kfd->request.details & detail;
}

static struct gpu *find_gpu(struct snapshot *draft, uint32_t gpu_id)
{
	return (struct gpu *)snapshot_gpu(draft, known_int(gpu_id));
}

/* Counts the processes on one GPU. `last` keeps a process from being counted for each queue. */
struct gpu_user_count {
	int64_t count;
	const struct kfd_process *last;
};

static void add_gpu_usage(struct snapshot *draft, const struct kfd_process *process,
			  struct gpu_user_count *users)
{
	for_each(queue, process->queues, process->queue_count) {
		struct gpu *gpu = find_gpu(draft, queue->gpu_id);

		if (!gpu)
			continue;
		gpu->compute_queues.value += queue->type == QUEUE_COMPUTE;
		users[gpu->index].count += users[gpu->index].last != process;
		users[gpu->index].last = process;
	}
	for_each(file, process->vram, process->vram_count) {
		struct gpu *gpu = find_gpu(draft, file->gpu_id);

		if (gpu && file->bytes.known)
			gpu->vram_used_bytes =
				known_int(gpu->vram_used_bytes.value + file->bytes.value);
	}
}

/*
 * Estimates from the counts of queues and processes. The runlist, where it can be read, overrules
 * this: it knows which queues are suspended.
 */
static struct opt_bool estimate_oversubscribed(const struct gpu *gpu)
{
	if (gpu->scheduler != SCHEDULER_CPSCH || !gpu->compute_queues.known ||
	    !gpu->queue_slots.known)
		return (struct opt_bool){ 0 };
	return known_bool(gpu->compute_queues.value > gpu->queue_slots.value ||
			  gpu->processes.value > gpu->process_slots.value);
}

static void publish_gpus(struct snapshot *draft, const struct topology *topology,
			 const struct process_table *table, bool knows_queues)
{
	struct gpu_user_count users[LIMIT_GPUS] = { 0 };

	for_each(process, table->processes, table->count)
		knows_queues &= !process->is_unreadable || process->is_dumped;
	for_each(node, topology->nodes, topology->count) {
		struct gpu *gpu = ARENA_PUSH(draft->arena, draft->gpus, draft->gpu_count);

		*gpu = node->gpu;
		gpu->pci = arena_text(draft->arena, gpu->pci);
		gpu->name = arena_text(draft->arena, gpu->name);
		gpu->gfx = arena_text(draft->arena, gpu->gfx);
		gpu->compute_queues.known = knows_queues && gpu->gpu_id.known;
		gpu->process_slots = node->process_slots;
		if (gpu->scheduler == SCHEDULER_MES || gpu->scheduler == SCHEDULER_NONE)
			gpu->has_runlist = known_bool(false);
	}
	for_each(process, table->processes, table->count)
		add_gpu_usage(draft, process, users);
	for_each(gpu, draft->gpus, draft->gpu_count) {
		gpu->processes =
			(struct opt_int){ gpu->compute_queues.known, users[gpu->index].count };
		gpu->oversubscribed = estimate_oversubscribed(gpu);
	}
}

static struct opt_real compute_fill_percent(const struct kfd_queue *queue,
					    struct opt_int ring_bytes)
{
	uint64_t waiting = queue->progress.latest.write - queue->progress.latest.read;

	if (ring_bytes.value <= 0)
		return (struct opt_real){ 0 };
	if (queue->ring.format == RING_AQL)
		waiting *= AQL_PACKET_BYTES;
	else if (queue->ring.format == RING_PM4)
		waiting = waiting * sizeof(uint32_t) % (uint64_t)ring_bytes.value;
	/* A writer advances its index before it waits for room, so this can pass 100%. */
	return known_real(MIN(100.0 * (double)waiting / (double)ring_bytes.value, 100));
}

static void publish_queue(struct arena *arena, struct queue *queue, const struct kfd_queue *from,
			  int64_t now_ns, bool with_words)
{
	const struct queue_indices *indices = &from->progress.latest;

	*queue = (struct queue){
		/* Each context numbers its queues from 0, and an id must name one queue. */
		.id = from->context ? (struct opt_int){ 0 } : from->id,
		.context = { from->context != 0, from->context ? from->context - 1 : 0 },
		.gpu_id = known_int(from->gpu_id),
		.type = from->type,
		.ring_base = from->ring.base,
		.ring_bytes = from->ring_bytes.known ? from->ring_bytes : from->ring.bytes,
		.in_runlist = from->in_runlist,
	};
	if (kfd_queue_has_index_addresses(from)) {
		queue->read_address = from->ring.read_address;
		queue->write_address = from->ring.write_address;
		queue->is_pm4 = from->ring.format == RING_PM4;
	}
	if (from->mqd)
		queue->mqd = mqd_cache_publish(arena, from->mqd, now_ns, with_words);
	if (!from->progress.has_sample)
		return;
	queue->read_index = known_int((int64_t)indices->read);
	queue->write_index = known_int((int64_t)indices->write);
	queue->fill_percent = compute_fill_percent(from, queue->ring_bytes);
	if (from->ring.format == RING_AQL) {
		queue->packets_per_s = from->progress.reads_per_s;
		queue->backlog_packets = known_int((int64_t)(indices->write - indices->read));
	}
}

/*
 * Sums the rates and backlogs of the AQL queues. While one queue is unknown, a sum of 0 would pass
 * for idleness and is left unknown; any other sum is a useful lower bound.
 */
static void sum_packets(struct process *process, const struct kfd_process *from)
{
	bool lacks_rate = from->is_unreadable && !from->is_dumped, lacks_backlog = lacks_rate;
	size_t aql = 0, pm4 = 0;

	for (size_t i = 0; i < from->queue_count; i++) {
		const struct queue *queue = &process->queues[i];
		bool is_pm4 = from->queues[i].ring.format == RING_PM4;

		pm4 += is_pm4;
		if (queue->type != QUEUE_COMPUTE || is_pm4)
			continue;
		aql++;
		lacks_rate |= !queue->packets_per_s.known;
		lacks_backlog |= !queue->backlog_packets.known;
		process->packets_per_s.value += queue->packets_per_s.value;
		process->backlog_packets.value += queue->backlog_packets.value;
	}
	if (pm4 && !aql)
		return;
	process->packets_per_s.known = !lacks_rate || process->packets_per_s.value > 0;
	process->backlog_packets.known = !lacks_backlog || process->backlog_packets.value > 0;
}

static enum process_state compute_process_state(const struct kfd_process *process)
{
	struct progress_tally tally = { 0 };

	for_each(queue, process->queues, process->queue_count)
		queue_progress_count(&tally, queue->progress.state, queue->in_runlist);
	if (process->is_unreadable && !process->is_dumped)
		queue_progress_count(&tally, PROGRESS_UNKNOWN, (struct opt_bool){ 0 });
	return queue_progress_process_state(&tally);
}

static int compare_ids(const void *one, const void *other)
{
	return COMPARE(((const struct queue *)one)->id.value,
		       ((const struct queue *)other)->id.value);
}

static void publish_queues(struct arena *arena, struct process *process,
			   const struct kfd_process *from, const struct kfd_state *kfd)
{
	bool with_words = kfd->context->settings->root || (wants_detail(kfd, DETAIL_WORDS) &&
							   from->id.pid == kfd->request.inspected);

	process->queues = arena_array(arena, from->queue_count, sizeof(struct queue));
	process->queue_count = from->queue_count;
	for (size_t i = 0; i < from->queue_count; i++)
		publish_queue(arena, &process->queues[i], &from->queues[i], kfd->request.now_ns,
			      with_words);
	sum_packets(process, from);
	process->state = compute_process_state(from);
	if (from->lists_queues) {
		size_t primary = 0;

		while (primary < from->queue_count && !from->queues[primary].context)
			primary++;
		array_sort(process->queues, primary, sizeof(struct queue), compare_ids);
		return;
	}
	/* Without ids they stay in the order of mqds, which is newest first. */
	for (size_t i = 0; i < process->queue_count / 2; i++) {
		struct queue *other = &process->queues[process->queue_count - 1 - i],
			     swapped = *other;

		*other = process->queues[i];
		process->queues[i] = swapped;
	}
}

/* A stall is declared late, but began with the last progress. */
static int64_t find_start_of_state(const struct kfd_process *process, int64_t now_ns)
{
	struct opt_int moved_ns = { 0 };

	for_each(queue, process->queues, process->queue_count)
		if (queue->progress.has_moved)
			moved_ns = known_int(MAX(moved_ns.value, queue->progress.moved_ns));
	return moved_ns.known ? MIN(moved_ns.value, now_ns) : now_ns;
}

static void set_state_duration(struct process *process, struct kfd_process *from, bool is_live,
			       int64_t now_ns)
{
	bool is_stalled = process->state == PROCESS_STALLED;
	/* Under MES, off-runlist turns into stalled when its slots are no longer read. */
	bool is_same = process->state == from->state ||
		       (is_stalled && from->state == PROCESS_OFF_RUNLIST &&
			!process_knows_runlist(process));

	if (is_stalled && from->state == PROCESS_BUSY)
		from->state_since_ns = known_int(find_start_of_state(from, now_ns));
	else if (is_same && process->state != from->state)
		from->state_since_ns.value =
			MIN(from->state_since_ns.value, find_start_of_state(from, now_ns));
	else if (!is_same || !from->state_since_ns.known)
		from->state_since_ns = known_int(now_ns);
	from->state = process->state;
	if (is_live && process->state != PROCESS_UNKNOWN)
		process->state_ms = known_int((now_ns - from->state_since_ns.value) / NS_PER_MS);
}

static void publish_process(struct snapshot *draft, struct kfd_process *from,
			    const struct kfd_state *kfd)
{
	struct process *process = ARENA_PUSH(draft->arena, draft->processes, draft->process_count);

	process->id = from->id;
	process->evicted_ms = from->evicted_ms;
	for_each(file, from->vram, from->vram_count)
		if (file->bytes.known)
			process->vram_bytes =
				known_int(process->vram_bytes.value + file->bytes.value);
	/* If nothing lists its queues, a process is unknown rather than idle. */
	if (from->lists_queues || from->is_dumped || from->queue_count)
		publish_queues(draft->arena, process, from, kfd);
	set_state_duration(process, from, kfd->table.is_live, kfd->request.now_ns);
}

/*
 * Returns the pid behind a part of a runlist. If its PASID led to no process, a queue with the same
 * doorbell can.
 */
static struct opt_int find_owner(const struct process_table *table, uint32_t gpu_id,
				 const struct rls_process *part)
{
	if (part->pid || !part->queue_count)
		return (struct opt_int){ part->pid != 0, part->pid };
	for_each(process, table->processes, table->count)
		for_each(queue, process->queues, process->queue_count)
			if (queue->gpu_id == gpu_id && queue->in_runlist.value &&
			    queue->ring.doorbell.value == part->queues[0].doorbell)
				return known_int(process->id.pid);
	return (struct opt_int){ 0 };
}

static void publish_runlist_entries(struct arena *arena, struct gpu *gpu,
				    const struct rls_node *runlist,
				    const struct process_table *table)
{
	for_each(part, runlist->processes, runlist->process_count) {
		struct runlist_entry *entry = ARENA_PUSH(arena, gpu->runlist, gpu->runlist_count);

		entry->pid = find_owner(table, runlist->gpu_id, part);
		entry->pasid = (int)part->pasid;
		for_each(queue, part->queues, part->queue_count) {
			entry->compute_queues += queue->type == QUEUE_COMPUTE;
			entry->sdma_queues += queue->type == QUEUE_SDMA;
		}
	}
}

static void publish_runlists(struct snapshot *draft, const struct kfd_state *kfd)
{
	for_each(runlist, kfd->rls.nodes, kfd->rls.count) {
		struct gpu *gpu = find_gpu(draft, runlist->gpu_id);

		if (!gpu || !runlist->is_whole)
			continue;
		gpu->has_runlist = known_bool(runlist->is_active);
		if (runlist->is_active || gpu->scheduler == SCHEDULER_CPSCH)
			gpu->oversubscribed = known_bool(runlist->is_oversubscribed);
		if (wants_detail(kfd, DETAIL_HQDS))
			publish_runlist_entries(draft->arena, gpu, runlist, &kfd->table);
	}
}

/* SDMA slots are left out: they look enabled long after their queue has gone. */
static void publish_slots(struct snapshot *draft, const struct hqds *hqds)
{
	for_each(node, hqds->nodes, hqds->count) {
		struct gpu *gpu = find_gpu(draft, node->gpu_id);

		for_each(slot, node->slots, node->slot_count)
			if (gpu && slot->kind == HQD_CP && slot->word_count >= HQDS_CP_WORDS)
				*ARENA_PUSH(draft->arena, gpu->slots, gpu->slot_count) =
					slot_decode(slot);
	}
}

void kfd_publish(struct snapshot *draft, struct kfd_state *kfd)
{
	publish_gpus(draft, &kfd->topology, &kfd->table, kfd->table.is_listed || kfd->has_mqds);
	for_each(process, kfd->table.processes, kfd->table.count)
		publish_process(draft, process, kfd);
	publish_runlists(draft, kfd);
	if (wants_detail(kfd, DETAIL_HQDS))
		publish_slots(draft, &kfd->hqds);
}
