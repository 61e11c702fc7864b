#include "kfd/publish.h"

#include "qos/limits.h"
#include "qos/memory.h"

static struct gpu *gpu_of(struct snapshot *draft, uint32_t gpu_id)
{
	return (struct gpu *)snapshot_gpu(draft, known_int(gpu_id));
}

struct users {
	int64_t count;
	const struct kfd_process *last;
};

static void count_use(struct snapshot *draft, const struct kfd_process *process,
		      struct users *users)
{
	for_each(queue, process->queues, process->queue_count) {
		struct gpu *gpu = gpu_of(draft, queue->gpu_id);

		if (!gpu)
			continue;
		gpu->compute_queues.value += queue->type == QUEUE_COMPUTE;
		users[gpu->index].count += users[gpu->index].last != process;
		users[gpu->index].last = process;
	}
	for_each(file, process->vram, process->vram_count) {
		struct gpu *gpu = gpu_of(draft, file->gpu_id);

		if (gpu && file->bytes.known)
			gpu->vram_used_bytes =
				known_int(gpu->vram_used_bytes.value + file->bytes.value);
	}
}

/* The runlist, where it can be read, overrules this: it knows which queues are suspended. */
static struct opt_bool estimate_oversubscribed(const struct node *node, const struct gpu *gpu,
					       int64_t processes)
{
	if (gpu->scheduler != SCHEDULER_CPSCH || !gpu->compute_queues.known ||
	    !gpu->queue_slots.known)
		return (struct opt_bool){ 0 };
	return known_bool(gpu->compute_queues.value > gpu->queue_slots.value ||
			  processes > node->process_slots.value);
}

static void publish_gpus(struct snapshot *draft, const struct topology *topology,
			 const struct census *census, bool knows_queues)
{
	struct users users[LIMIT_GPUS] = { 0 };

	for_each(node, topology->nodes, topology->count) {
		struct gpu *gpu = ARENA_PUSH(draft->arena, draft->gpus, draft->gpu_count);

		*gpu = node->gpu;
		gpu->pci = arena_text(draft->arena, gpu->pci);
		gpu->name = arena_text(draft->arena, gpu->name);
		gpu->gfx = arena_text(draft->arena, gpu->gfx);
		gpu->compute_queues.known = knows_queues && gpu->gpu_id.known;
	}
	for_each(process, census->processes, census->count)
		count_use(draft, process, users);
	for_each(gpu, draft->gpus, draft->gpu_count)
		gpu->oversubscribed = estimate_oversubscribed(&topology->nodes[gpu->index], gpu,
							      users[gpu->index].count);
}

static void describe_queue(struct arena *arena, struct queue *queue, const struct kfd_queue *from,
			   int64_t now_ns)
{
	const struct indices *indices = &from->motion.latest;

	*queue = (struct queue){
		.id = from->id,
		.gpu_id = known_int(from->gpu_id),
		.type = from->type,
		.ring_base = from->ring.base,
		.ring_bytes = from->ring_bytes.known ? from->ring_bytes : from->ring.bytes,
		.in_runlist = from->in_runlist,
	};
	if (from->descriptor) {
		queue->mqd = arena_alloc(arena, sizeof(*queue->mqd));
		*queue->mqd = from->descriptor->mqd;
		queue->mqd->age_ms = MAX(now_ns - from->descriptor->read_ns, 0) / NS_PER_MS;
	}
	if (!from->motion.has_sample)
		return;
	queue->read_index = known_int((int64_t)indices->read);
	queue->write_index = known_int((int64_t)indices->write);
	if (from->ring.format == RING_AQL) {
		queue->packets_per_s = from->motion.reads_per_s;
		queue->backlog_packets = known_int((int64_t)(indices->write - indices->read));
	}
}

/* While a queue is unknown, a sum of 0 would pass for idleness; any other is a useful floor. */
static void sum_packets(struct process *process, const struct kfd_process *from)
{
	bool lacks_rate = false, lacks_backlog = false;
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

static enum process_state judge(const struct kfd_process *process)
{
	struct motion_tally tally = { 0 };

	for_each(queue, process->queues, process->queue_count)
		motion_count(&tally, queue->motion.state, queue->in_runlist);
	return motion_judge(&tally);
}

static int compare_ids(const void *one, const void *other)
{
	return COMPARE(((const struct queue *)one)->id.value,
		       ((const struct queue *)other)->id.value);
}

static void describe_queues(struct arena *arena, struct process *process,
			    const struct kfd_process *from, int64_t now_ns)
{
	process->queues = arena_array(arena, from->queue_count, sizeof(struct queue));
	process->queue_count = from->queue_count;
	for (size_t i = 0; i < from->queue_count; i++)
		describe_queue(arena, &process->queues[i], &from->queues[i], now_ns);
	sum_packets(process, from);
	process->state = judge(from);
	if (from->lists_queues) {
		array_sort(process->queues, process->queue_count, sizeof(struct queue),
			   compare_ids);
		return;
	}
	/* Without ids they stay in the order of mqds, which is newest first. */
	for (size_t i = 0; i < process->queue_count / 2; i++) {
		struct queue *other = &process->queues[process->queue_count - 1 - i], held = *other;

		*other = process->queues[i];
		process->queues[i] = held;
	}
}

static void publish_processes(struct snapshot *draft, struct census *census, bool knows_queues,
			      int64_t now_ns)
{
	for_each(from, census->processes, census->count) {
		struct process *process =
			ARENA_PUSH(draft->arena, draft->processes, draft->process_count);

		process->id = from->id;
		for_each(file, from->vram, from->vram_count)
			if (file->bytes.known)
				process->vram_bytes =
					known_int(process->vram_bytes.value + file->bytes.value);
		if (knows_queues || from->queue_count)
			describe_queues(draft->arena, process, from, now_ns);
		if (process->state != from->state || !from->state_since_ns.known)
			from->state_since_ns = known_int(now_ns);
		from->state = process->state;
		if (census->is_live && process->state != PROCESS_UNKNOWN)
			process->state_ms =
				known_int((now_ns - from->state_since_ns.value) / NS_PER_MS);
	}
}

void publish(struct snapshot *draft, struct picture *picture)
{
	/* Only then does a process without queues have none, and is idle. */
	bool knows_queues = picture->census.is_listed || picture->has_mqds;

	publish_gpus(draft, &picture->topology, &picture->census, knows_queues);
	publish_processes(draft, &picture->census, knows_queues, picture->round.now_ns);
	for_each(runlist, picture->rls.nodes, picture->rls.count) {
		struct gpu *gpu = gpu_of(draft, runlist->gpu_id);

		if (gpu && runlist->is_whole &&
		    (runlist->is_active || gpu->scheduler == SCHEDULER_CPSCH))
			gpu->oversubscribed = known_bool(runlist->is_oversubscribed);
	}
}
