/*
 * The "mqds" reader. It reads KFD's debugfs file of MQDs (memory queue descriptors, the driver's
 * saved state of each queue), if mqds_guard.h finds that safe. The file prints no queue ids, so
 * most of the work is to match each MQD to a queue of the process table.
 *
 * kfd_reader.h declares mqds_reader_ops, and kfd_source.c makes a reader of it. The step `run` is
 * called on the "mqds" thread, `release` on that thread or the sampler, and the other steps on the
 * sampler.
 */
#include <malloc.h>
#include <stdlib.h>

#include "node/kfd/mqds_guard.h"
#include "node/kfd/mqds_parse.h"
#include "qos/memory.h"

struct mqds_read {
	struct debugfs_file file;
	struct mqds_guard guard;
	/*
	 * The queues in sysfs just after the read; the guard has those from just before it. A
	 * queue's place in mqds identifies it only if the two lists agree up to that place.
	 */
	struct process_table after;
	struct mqds mqds;
	/* The time and the process table's version when the run began. */
	int64_t now_ns;
	uint64_t version;
};

static void *create_mqds_read(const struct kfd_state *kfd)
{
	struct mqds_read *self = memory_alloc(1, sizeof(*self));

	debugfs_init(&self->file, "mqds", kfd->context);
	mqds_guard_init(&self->guard, kfd->context);
	self->after = (struct process_table){ .is_live = true };
	process_table_seed(&self->guard.table, &kfd->table);
	process_table_seed(&self->after, &kfd->table);
	return self;
}

static void prepare_mqds_read(void *state, struct kfd_state *kfd)
{
	struct mqds_read *self = state;

	debugfs_ensure_root(&self->file, kfd->context->root_fd);
	mqds_guard_ensure_root(&self->guard, kfd->context->root_fd);
	self->after.root_fd = self->file.root_fd;
	self->now_ns = kfd->request.now_ns;
	self->version = kfd->mqds_version = kfd->table.version;
}

static void read_mqds(void *state, struct read_status *status)
{
	struct mqds_read *self = state;

	mqds_begin(&self->mqds);
	if (!debugfs_open(&self->file, status))
		return;
	if (self->file.is_kernels && !mqds_guard_allows_read(&self->guard, status))
		return;
	debugfs_read(&self->file, &self->mqds.dump, status);
	if (self->file.is_kernels)
		process_table_update(&self->after);
}

/*
 * The layout follows from the GPU's generation. Without a topology we go by two hints: only gfx9
 * and gfx10 have runlists, and their SDMA MQDs differ in size.
 */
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

/* Decodes one queue's block of the dump. The result points into the block's words. */
static struct decoded_mqd decode_block(const struct mqds_read *self, const struct kfd_state *kfd,
				       const struct mqds_queue *block)
{
	struct decoded_mqd descriptor = { .words = block->words,
					  .word_count = block->word_count,
					  .copies = block->copies,
					  .read_ns = self->now_ns };

	mqd_decode(&descriptor, block->type, choose_layout(kfd, block));
	return descriptor;
}

static void attach_mqd(struct kfd_queue *queue, const struct decoded_mqd *descriptor)
{
	if (!descriptor->words)
		return;
	queue->mqd = mqd_cache_update(queue->mqd, descriptor);
	if (descriptor->mqd.layout)
		kfd_queue_set_ring(queue, &descriptor->ring);
}

/* Makes the dump the list of queues of a process whose queues sysfs does not show. */
static void set_queues_from_dump(const struct mqds_read *self, struct kfd_state *kfd,
				 struct kfd_process *process, struct mqds_process *dumped)
{
	size_t count = dumped->queue_count;

	process->is_dumped = true;
	if (count != process->queue_count) {
		kfd_process_drop_queues(process);
		process->queues = memory_alloc(count, sizeof(struct kfd_queue));
		process->queue_count = count;
		kfd->table.version++;
	}
	for (size_t i = 0; i < count; i++) {
		struct mqds_queue *block = &dumped->queues[count - 1 - i];
		struct decoded_mqd descriptor = decode_block(self, kfd, block);
		struct kfd_queue *queue = &process->queues[i];

		if (queue->gpu_id != block->gpu_id || queue->type != block->type) {
			kfd_queue_clear(queue);
			*queue = (struct kfd_queue){ .gpu_id = block->gpu_id, .type = block->type };
			kfd->table.version++;
		}
		attach_mqd(queue, &descriptor);
	}
}

/* Returns whether the block could be this queue's, by GPU, type and ring size. */
static bool matches_queue(const struct kfd_queue *queue, const struct mqds_queue *block,
			  const struct decoded_mqd *descriptor)
{
	return queue->gpu_id == block->gpu_id && queue->type == block->type &&
	       (!queue->ring_bytes.known || !descriptor->ring.bytes.known ||
		queue->ring_bytes.value == descriptor->ring.bytes.value);
}

/*
 * Pairs MQDs with queues on a live node. New queues are added at the new end, so from the old end
 * the dump and the two sysfs lists agree, up to the first queue that came or went. The dump has
 * the newest context first, and does not name it, so of several secondary ones none is paired.
 */
static void pair_by_age(const struct mqds_read *self, const struct kfd_state *kfd,
			struct kfd_process *process, struct mqds_process *dumped)
{
	const struct kfd_process *before = process_table_find(&self->guard.table, process->id.pid);
	const struct kfd_process *after = process_table_find(&self->after, process->id.pid);
	size_t count = before && after ? MIN(before->queue_count, after->queue_count) : 0;

	for (size_t i = 0; i < MIN(count, dumped->queue_count); i++) {
		const struct kfd_queue *listed = &before->queues[i];
		struct mqds_queue *block = &dumped->queues[dumped->queue_count - 1 - i];
		struct decoded_mqd descriptor = decode_block(self, kfd, block);

		if (listed->inode != after->queues[i].inode ||
		    (listed->context && before->context_count > 1) ||
		    !matches_queue(listed, block, &descriptor))
			return;
		for_each(queue, process->queues, process->queue_count)
			if (queue->inode == listed->inode)
				attach_mqd(queue, &descriptor);
	}
}

/*
 * Pairs MQDs with queues in a copied tree, which may not tell their ages. Among queues of the same
 * GPU, type and size, the one with the higher id counts as the newer.
 */
static void pair_by_shape(const struct mqds_read *self, const struct kfd_state *kfd,
			  struct kfd_process *process, struct mqds_process *dumped)
{
	bool is_paired[LIMIT_QUEUES_PER_PROCESS] = { 0 };

	for_each(block, dumped->queues, dumped->queue_count) {
		struct decoded_mqd descriptor = decode_block(self, kfd, block);

		for (size_t i = process->queue_count; i-- > 0;) {
			if (is_paired[i] || !matches_queue(&process->queues[i], block, &descriptor))
				continue;
			is_paired[i] = true;
			attach_mqd(&process->queues[i], &descriptor);
			break;
		}
	}
}

/*
 * Adds the processes that only mqds names. On a live node sysfs lists them all, so there such a
 * process has merely ended since, and is not added.
 */
static void add_unlisted_processes(const struct mqds_read *self, struct kfd_state *kfd)
{
	bool adds_them = !self->file.is_kernels || !kfd->table.is_listed;
	pid_t *pids = memory_alloc(self->mqds.count, sizeof(*pids));
	size_t count = 0;

	for_each(process, self->mqds.processes, adds_them ? self->mqds.count : 0)
		pids[count++] = process->pid;
	process_table_set_unlisted(&kfd->table, pids, count);
	free(pids);
}

static void apply_mqds(void *state, struct kfd_state *kfd, const struct read_status *status)
{
	struct mqds_read *self = state;
	bool is_current = self->version == kfd->table.version;

	kfd->has_mqds |= status->is_read;
	if (status->is_read)
		add_unlisted_processes(self, kfd);
	for_each(dumped, self->mqds.processes, status->is_read ? self->mqds.count : 0) {
		struct kfd_process *process = process_table_find(&kfd->table, dumped->pid);

		if (process && process->lists_queues && self->file.is_kernels)
			pair_by_age(self, kfd, process, dumped);
		else if (process && process->lists_queues)
			pair_by_shape(self, kfd, process, dumped);
		else if (process)
			set_queues_from_dump(self, kfd, process, dumped);
	}
	/* Changes that this dump itself made to the table do not call for another read. */
	if (is_current)
		kfd->mqds_version = kfd->table.version;
	mqds_free(&self->mqds);
	/*
	 * The dump is the largest thing that we ever hold, and the next one is far off, so its
	 * memory goes back to the system.
	 */
	malloc_trim(0);
}

static void free_mqds_read(void *state)
{
	struct mqds_read *self = state;

	mqds_free(&self->mqds);
	process_table_free(&self->after);
	mqds_guard_free(&self->guard);
	debugfs_close(&self->file);
	free(self);
}

const struct kfd_reader_ops mqds_reader_ops = {
	.name = "mqds",
	.create = create_mqds_read,
	.prepare = prepare_mqds_read,
	.run = read_mqds,
	.apply = apply_mqds,
	.release = free_mqds_read,
};
