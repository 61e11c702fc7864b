/* Reads mqds, behind the guard, and gives each queue its descriptor. */
#include <malloc.h>
#include <stdlib.h>

#include "node/kfd/mqds_guard.h"
#include "node/kfd/mqds_parse.h"
#include "qos/memory.h"

struct job {
	struct debugfs_file file;
	struct clearance clearance;
	/* mqds prints no ids: a queue is known by its place, if it was there before and after. */
	struct census after;
	struct mqds mqds;
	int64_t now_ns;
	uint64_t version;
};

static void *create(const struct picture *picture)
{
	struct job *job = memory_alloc(1, sizeof(*job));

	debugfs_init(&job->file, "mqds", picture->context);
	clearance_init(&job->clearance, picture->context);
	job->after = (struct census){ .root_fd = job->file.root_fd, .is_live = true };
	census_seed(&job->clearance.census, &picture->census);
	census_seed(&job->after, &picture->census);
	return job;
}

static void prepare(void *state, struct picture *picture)
{
	struct job *job = state;

	job->now_ns = picture->round.now_ns;
	job->version = picture->mqds_version = picture->census.version;
}

static void run(void *state, struct outcome *outcome)
{
	struct job *job = state;

	mqds_begin(&job->mqds);
	if (!debugfs_open(&job->file, outcome))
		return;
	if (job->file.is_kernels && !clearance_check(&job->clearance, outcome))
		return;
	debugfs_read(&job->file, &job->mqds.dump, outcome);
	if (job->file.is_kernels)
		census_update(&job->after);
}

/* Without a topology: only gfx9 and gfx10 have runlists, and their SDMA sizes differ. */
static enum mqd_layout choose_layout(const struct picture *picture, const struct mqds_queue *block)
{
	const struct node *node = topology_find(&picture->topology, block->gpu_id);
	const struct rls_node *runlist = rls_find(&picture->rls, block->gpu_id);

	if (node && node->version.value)
		return mqd_layout_of(node->version);
	if (block->type == QUEUE_SDMA && block->word_count == MQD_SDMA_V10_WORDS)
		return MQD_V10;
	if (block->type == QUEUE_SDMA && runlist && runlist->is_active)
		return MQD_V9;
	return MQD_COMMON;
}

/* The descriptor borrows the block's words. */
static struct descriptor decode(const struct job *job, const struct picture *picture,
				const struct mqds_queue *block)
{
	struct descriptor descriptor = { .words = block->words,
					 .word_count = block->word_count,
					 .copies = block->copies,
					 .read_ns = job->now_ns };

	mqd_decode(&descriptor, block->type, choose_layout(picture, block));
	return descriptor;
}

static void attach(struct kfd_queue *queue, const struct descriptor *descriptor)
{
	if (!descriptor->words)
		return;
	queue->mqd = kept_mqd_update(queue->mqd, descriptor);
	if (descriptor->mqd.layout)
		census_set_ring(queue, &descriptor->ring);
}

static void take_queues_from_dump(const struct job *job, struct picture *picture,
				  struct kfd_process *process, struct mqds_process *dumped)
{
	size_t count = dumped->queue_count;

	process->is_dumped = true;
	if (count != process->queue_count) {
		census_drop_queues(process);
		process->queues = memory_alloc(count + 1, sizeof(struct kfd_queue));
		process->queue_count = count;
		picture->census.version++;
	}
	for (size_t i = 0; i < count; i++) {
		struct mqds_queue *block = &dumped->queues[count - 1 - i];
		struct descriptor descriptor = decode(job, picture, block);
		struct kfd_queue *queue = &process->queues[i];

		if (queue->gpu_id != block->gpu_id || queue->type != block->type) {
			census_clear_queue(queue);
			*queue = (struct kfd_queue){ .gpu_id = block->gpu_id, .type = block->type };
			picture->census.version++;
		}
		attach(queue, &descriptor);
	}
}

static bool fits(const struct kfd_queue *queue, const struct mqds_queue *block,
		 const struct descriptor *descriptor)
{
	return queue->gpu_id == block->gpu_id && queue->type == block->type &&
	       (!queue->ring_bytes.known || !descriptor->ring.bytes.known ||
		queue->ring_bytes.value == descriptor->ring.bytes.value);
}

/* Queues join at the new end, so from the old end the lists agree up to the first change. */
static void pair_by_age(const struct job *job, const struct picture *picture,
			struct kfd_process *process, struct mqds_process *dumped)
{
	const struct kfd_process *before = census_find(&job->clearance.census, process->id.pid);
	const struct kfd_process *after = census_find(&job->after, process->id.pid);
	size_t count = before && after ? MIN(before->queue_count, after->queue_count) : 0;

	for (size_t i = 0; i < MIN(count, dumped->queue_count); i++) {
		const struct kfd_queue *listed = &before->queues[i];
		struct mqds_queue *block = &dumped->queues[dumped->queue_count - 1 - i];
		struct descriptor descriptor = decode(job, picture, block);

		if (listed->inode != after->queues[i].inode || !fits(listed, block, &descriptor))
			return;
		for_each(queue, process->queues, process->queue_count)
			if (queue->inode == listed->inode)
				attach(queue, &descriptor);
	}
}

/* A copied tree does not tell ages, so among queues of one shape the higher id is the newer. */
static void pair_by_shape(const struct job *job, const struct picture *picture,
			  struct kfd_process *process, struct mqds_process *dumped)
{
	bool is_paired[LIMIT_QUEUES_PER_PROCESS] = { 0 };

	for_each(block, dumped->queues, dumped->queue_count) {
		struct descriptor descriptor = decode(job, picture, block);

		for (size_t i = process->queue_count; i-- > 0;) {
			if (is_paired[i] || !fits(&process->queues[i], block, &descriptor))
				continue;
			is_paired[i] = true;
			attach(&process->queues[i], &descriptor);
			break;
		}
	}
}

static void adopt_strangers(const struct job *job, struct picture *picture)
{
	bool adopts = !job->file.is_kernels || !picture->census.is_listed;
	pid_t *pids = memory_alloc(job->mqds.count + 1, sizeof(*pids));
	size_t count = 0;

	for_each(process, job->mqds.processes, adopts ? job->mqds.count : 0)
		pids[count++] = process->pid;
	census_adopt(&picture->census, pids, count);
	free(pids);
}

static void harvest(void *state, struct picture *picture, const struct outcome *outcome)
{
	struct job *job = state;
	bool is_current = job->version == picture->census.version;

	picture->has_mqds |= outcome->is_read;
	if (outcome->is_read)
		adopt_strangers(job, picture);
	for_each(dumped, job->mqds.processes, outcome->is_read ? job->mqds.count : 0) {
		struct kfd_process *process = census_find(&picture->census, dumped->pid);

		if (process && process->lists_queues && job->file.is_kernels)
			pair_by_age(job, picture, process, dumped);
		else if (process && process->lists_queues)
			pair_by_shape(job, picture, process, dumped);
		else if (process)
			take_queues_from_dump(job, picture, process, dumped);
	}
	if (is_current)
		picture->mqds_version = picture->census.version;
	mqds_free(&job->mqds);
	/* The dump is the largest thing that we ever hold, and the next is far off. */
	malloc_trim(0);
}

static void release(void *state)
{
	struct job *job = state;

	mqds_free(&job->mqds);
	census_free(&job->after);
	clearance_free(&job->clearance);
	debugfs_close(&job->file);
	free(job);
}

const struct errand_kind descriptors_errand = { "mqds", create, prepare, run, harvest, release };
