/* Reads mqds, behind the guard, and gives each queue its descriptor. */
#include <malloc.h>
#include <stdlib.h>

#include "node/kfd/mqds_guard.h"
#include "node/kfd/mqds_parse.h"
#include "qos/memory.h"

struct mqds_read {
	struct debugfs_file file;
	struct mqds_guard guard;
	/* mqds prints no ids: a queue is known by its place, if it was there before and after. */
	struct process_table after;
	struct mqds mqds;
	int64_t now_ns;
	uint64_t version;
};

static void *create(const struct kfd_state *kfd)
{
	struct mqds_read *self = memory_alloc(1, sizeof(*self));

	debugfs_init(&self->file, "mqds", kfd->context);
	mqds_guard_init(&self->guard, kfd->context);
	self->after = (struct process_table){ .root_fd = self->file.root_fd, .is_live = true };
	process_table_seed(&self->guard.table, &kfd->table);
	process_table_seed(&self->after, &kfd->table);
	return self;
}

static void prepare(void *state, struct kfd_state *kfd)
{
	struct mqds_read *self = state;

	self->now_ns = kfd->round.now_ns;
	self->version = kfd->mqds_version = kfd->table.version;
}

static void run(void *state, struct read_status *outcome)
{
	struct mqds_read *self = state;

	mqds_begin(&self->mqds);
	if (!debugfs_open(&self->file, outcome))
		return;
	if (self->file.is_kernels && !mqds_guard_allows_read(&self->guard, outcome))
		return;
	debugfs_read(&self->file, &self->mqds.dump, outcome);
	if (self->file.is_kernels)
		process_table_update(&self->after);
}

/* Without a topology: only gfx9 and gfx10 have runlists, and their SDMA sizes differ. */
static enum mqd_layout choose_layout(const struct kfd_state *kfd, const struct mqds_queue *block)
{
	const struct topology_node *node = topology_find(&kfd->topology, block->gpu_id);
	const struct rls_node *runlist = rls_find(&kfd->rls, block->gpu_id);

	if (node && node->version.value)
		return mqd_layout_of(node->version);
	if (block->type == QUEUE_SDMA && block->word_count == MQD_SDMA_V10_WORDS)
		return MQD_V10;
	if (block->type == QUEUE_SDMA && runlist && runlist->is_active)
		return MQD_V9;
	return MQD_COMMON;
}

/* The descriptor borrows the block's words. */
static struct decoded_mqd decode(const struct mqds_read *self, const struct kfd_state *kfd,
				 const struct mqds_queue *block)
{
	struct decoded_mqd descriptor = { .words = block->words,
					  .word_count = block->word_count,
					  .copies = block->copies,
					  .read_ns = self->now_ns };

	mqd_decode(&descriptor, block->type, choose_layout(kfd, block));
	return descriptor;
}

static void attach(struct kfd_queue *queue, const struct decoded_mqd *descriptor)
{
	if (!descriptor->words)
		return;
	queue->mqd = mqd_cache_update(queue->mqd, descriptor);
	if (descriptor->mqd.layout)
		kfd_queue_set_ring(queue, &descriptor->ring);
}

static void take_queues_from_dump(const struct mqds_read *self, struct kfd_state *kfd,
				  struct kfd_process *process, struct mqds_process *dumped)
{
	size_t count = dumped->queue_count;

	process->is_dumped = true;
	if (count != process->queue_count) {
		kfd_process_drop_queues(process);
		process->queues = memory_alloc(count + 1, sizeof(struct kfd_queue));
		process->queue_count = count;
		kfd->table.version++;
	}
	for (size_t i = 0; i < count; i++) {
		struct mqds_queue *block = &dumped->queues[count - 1 - i];
		struct decoded_mqd descriptor = decode(self, kfd, block);
		struct kfd_queue *queue = &process->queues[i];

		if (queue->gpu_id != block->gpu_id || queue->type != block->type) {
			kfd_queue_clear(queue);
			*queue = (struct kfd_queue){ .gpu_id = block->gpu_id, .type = block->type };
			kfd->table.version++;
		}
		attach(queue, &descriptor);
	}
}

static bool fits(const struct kfd_queue *queue, const struct mqds_queue *block,
		 const struct decoded_mqd *descriptor)
{
	return queue->gpu_id == block->gpu_id && queue->type == block->type &&
	       (!queue->ring_bytes.known || !descriptor->ring.bytes.known ||
		queue->ring_bytes.value == descriptor->ring.bytes.value);
}

/* Queues join at the new end, so from the old end the lists agree up to the first change. */
static void pair_by_age(const struct mqds_read *self, const struct kfd_state *kfd,
			struct kfd_process *process, struct mqds_process *dumped)
{
	const struct kfd_process *before = process_table_find(&self->guard.table, process->id.pid);
	const struct kfd_process *after = process_table_find(&self->after, process->id.pid);
	size_t count = before && after ? MIN(before->queue_count, after->queue_count) : 0;

	for (size_t i = 0; i < MIN(count, dumped->queue_count); i++) {
		const struct kfd_queue *listed = &before->queues[i];
		struct mqds_queue *block = &dumped->queues[dumped->queue_count - 1 - i];
		struct decoded_mqd descriptor = decode(self, kfd, block);

		if (listed->inode != after->queues[i].inode || !fits(listed, block, &descriptor))
			return;
		for_each(queue, process->queues, process->queue_count)
			if (queue->inode == listed->inode)
				attach(queue, &descriptor);
	}
}

/* A copied tree does not tell ages, so among queues of one shape the higher id is the newer. */
static void pair_by_shape(const struct mqds_read *self, const struct kfd_state *kfd,
			  struct kfd_process *process, struct mqds_process *dumped)
{
	bool is_paired[LIMIT_QUEUES_PER_PROCESS] = { 0 };

	for_each(block, dumped->queues, dumped->queue_count) {
		struct decoded_mqd descriptor = decode(self, kfd, block);

		for (size_t i = process->queue_count; i-- > 0;) {
			if (is_paired[i] || !fits(&process->queues[i], block, &descriptor))
				continue;
			is_paired[i] = true;
			attach(&process->queues[i], &descriptor);
			break;
		}
	}
}

static void adopt_strangers(const struct mqds_read *self, struct kfd_state *kfd)
{
	bool adopts = !self->file.is_kernels || !kfd->table.is_listed;
	pid_t *pids = memory_alloc(self->mqds.count + 1, sizeof(*pids));
	size_t count = 0;

	for_each(process, self->mqds.processes, adopts ? self->mqds.count : 0)
		pids[count++] = process->pid;
	process_table_set_unlisted(&kfd->table, pids, count);
	free(pids);
}

static void harvest(void *state, struct kfd_state *kfd, const struct read_status *outcome)
{
	struct mqds_read *self = state;
	bool is_current = self->version == kfd->table.version;

	kfd->has_mqds |= outcome->is_read;
	if (outcome->is_read)
		adopt_strangers(self, kfd);
	for_each(dumped, self->mqds.processes, outcome->is_read ? self->mqds.count : 0) {
		struct kfd_process *process = process_table_find(&kfd->table, dumped->pid);

		if (process && process->lists_queues && self->file.is_kernels)
			pair_by_age(self, kfd, process, dumped);
		else if (process && process->lists_queues)
			pair_by_shape(self, kfd, process, dumped);
		else if (process)
			take_queues_from_dump(self, kfd, process, dumped);
	}
	if (is_current)
		kfd->mqds_version = kfd->table.version;
	mqds_free(&self->mqds);
	/* The dump is the largest thing that we ever hold, and the next is far off. */
	malloc_trim(0);
}

static void release(void *state)
{
	struct mqds_read *self = state;

	mqds_free(&self->mqds);
	process_table_free(&self->after);
	mqds_guard_free(&self->guard);
	debugfs_close(&self->file);
	free(self);
}

const struct kfd_reader_ops mqds_reader_ops = { "mqds", create, prepare, run, harvest, release };
