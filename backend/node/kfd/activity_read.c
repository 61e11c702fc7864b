/*
 * The "activity" reader. It reads each queue's read index and write index from /proc/PID/mem. They
 * show whether the queue makes progress (queue_progress.h). The read can wait for the process's
 * memory lock, so it runs on a worker.
 *
 * kfd_reader.h declares activity_reader_ops, and kfd_source.c makes a reader of it. The step `run`
 * is called on the "activity" thread, `release` on that thread or the sampler, and the other steps
 * on the sampler.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "node/kfd/kfd_reader.h"
#include "node/ring/ring.h"
#include "qos/memory.h"
#include "qos/text.h"

/* A rate that is measured over a shorter interval is mostly noise. */
#define SHORTEST_INTERVAL_NS (200 * NS_PER_MS)
/* We keep this many /proc/PID/mem files open, well within the usual limit of 1024 descriptors. */
#define MOST_OPEN_FILES 192

/* One queue to read, and what was read of it. */
struct index_sample {
	struct process_id id;
	/*
	 * This points into the process table. Only the sampler thread may dereference it, and only
	 * while the table's version equals activity_read.table_version.
	 */
	struct kfd_queue *queue;
	struct ring ring;
	bool is_aql;
	struct queue_indices previous;
	bool succeeded;
	struct queue_indices indices;
};

/* An open /proc/PID/mem. */
struct process_memory {
	struct process_id id;
	int fd;
	/* Whether this run read anything from it. If not, it is closed when the run ends. */
	bool is_used;
};

struct activity_read {
	int root_fd;
	/*
	 * The process table had this version when the queues were listed. The version changes when
	 * a process or a queue comes or goes, which may move the queues in memory.
	 */
	uint64_t table_version;
	/* The samples of one process are adjacent. */
	struct index_sample *samples;
	size_t sample_count;
	struct process_memory memories[MOST_OPEN_FILES];
	size_t memory_count;
};

static void *create_activity_read(const struct kfd_state *kfd)
{
	struct activity_read *self = memory_alloc(1, sizeof(*self));

	(void)kfd;
	self->root_fd = -1;
	return self;
}

static struct index_sample plan_sample(struct process_id id, struct kfd_queue *queue)
{
	const struct queue_ring *ring = &queue->ring;

	return (struct index_sample){
		.id = id,
		.queue = queue,
		.ring = { .read_address = (uint64_t)ring->read_address.value,
			  .write_address = (uint64_t)ring->write_address.value,
			  .base = (uint64_t)ring->base.value,
			  .bytes = (uint64_t)MAX(queue->ring_bytes.value, ring->bytes.value),
			  .is_pm4 = ring->format == RING_PM4 },
		.is_aql = ring->format == RING_AQL,
		.previous = queue->progress.latest,
	};
}

/*
 * Skips a process whose start_time is 0, which means unknown: it could not be told from a later
 * process with the same pid.
 */
static void list_queues_to_sample(void *state, struct kfd_state *kfd)
{
	struct activity_read *self = state;

	files_ensure_dup(&self->root_fd, kfd->context->root_fd);
	self->table_version = kfd->table.version;
	self->sample_count = 0;
	for_each(process, kfd->table.processes, kfd->table.count)
		for_each(queue, process->queues, process->queue_count)
			if (process->id.start_time && kfd_queue_has_index_addresses(queue))
				*ARRAY_PUSH(self->samples, self->sample_count) =
					plan_sample(process->id, queue);
}

static bool read_indices(int fd, struct index_sample *sample)
{
	struct job_memory memory = { .fd = fd };
	struct ring_indices now;

	if (!ring_read_indices(&memory, &sample->ring, &now))
		return false;
	sample->indices = (struct queue_indices){ now.read, now.write, now.has_backlog,
						  clock_now_ns(&system_clock) };
	if (now.has_backlog && sample->is_aql && now.read == sample->previous.read &&
	    now.write == sample->previous.write)
		sample->indices.has_backlog =
			!ring_backlog_has_finished(&memory, &sample->ring, &now);
	return true;
}

static int open_memory(const struct activity_read *self, struct process_id id,
		       struct read_status *status)
{
	struct job_memory memory = { .fd = -1 };

	if (!job_memory_open(&memory, self->root_fd, id) && errno != ESRCH)
		text_format(status->reason, sizeof(status->reason),
			    "cannot read the queue indices of process %d: %s; that takes root with "
			    "CAP_SYS_PTRACE, and kernel.yama.ptrace_scope below 3",
			    id.pid, strerror(errno));
	return memory.fd;
}

/* Reads @count samples, which belong to one process. Returns whether any could be read. */
static bool sample_process(struct activity_read *self, struct index_sample *samples, size_t count,
			   struct read_status *status)
{
	struct process_memory fresh = { .id = samples->id }, *memory = &fresh;

	for_each(kept, self->memories, self->memory_count)
		if (process_id_equal(kept->id, samples->id))
			memory = kept;
	if (memory == &fresh)
		fresh.fd = open_memory(self, fresh.id, status);
	if (memory->fd < 0)
		return false;
	for_each(sample, samples, count) {
		sample->succeeded = read_indices(memory->fd, sample);
		memory->is_used |= sample->succeeded;
	}
	if (memory == &fresh && self->memory_count < MOST_OPEN_FILES)
		self->memories[self->memory_count++] = fresh;
	else if (memory == &fresh)
		files_close(&fresh.fd);
	return memory->is_used;
}

static void close_unused_memories(struct activity_read *self)
{
	size_t kept = 0;

	for (size_t i = 0; i < self->memory_count; i++) {
		struct process_memory memory = self->memories[i];

		if (memory.is_used)
			self->memories[kept++] =
				(struct process_memory){ memory.id, memory.fd, false };
		else
			files_close(&memory.fd);
	}
	self->memory_count = kept;
}

static void read_all_indices(void *state, struct read_status *status)
{
	struct activity_read *self = state;

	for (size_t first = 0, end = 0; first < self->sample_count; first = end) {
		while (end < self->sample_count &&
		       self->samples[end].id.pid == self->samples[first].id.pid)
			end++;
		status->is_read |= sample_process(self, self->samples + first, end - first, status);
	}
	status->is_read |= !status->reason[0];
	close_unused_memories(self);
}

static void apply_samples(void *state, struct kfd_state *kfd, const struct read_status *status)
{
	const struct activity_read *self = state;
	int64_t shortest_ns = MIN(SHORTEST_INTERVAL_NS, kfd->context->settings->refresh_ns / 2);

	(void)status;
	/* If the table changed during the run, the samples may point to freed queues. */
	if (self->table_version != kfd->table.version)
		return;
	for_each(sample, self->samples, self->sample_count) {
		struct kfd_queue *queue = sample->queue;

		/*
		 * The queue may have been matched to another ring during the run. If the address of
		 * its read index has changed, the sample describes the old ring.
		 */
		if (sample->succeeded &&
		    sample->ring.read_address == (uint64_t)queue->ring.read_address.value)
			queue_progress_update(&queue->progress, sample->indices, shortest_ns);
		else
			queue->progress = (struct queue_progress){ 0 };
	}
}

static void free_activity_read(void *state)
{
	struct activity_read *self = state;

	close_unused_memories(self);
	files_close(&self->root_fd);
	free(self->samples);
	free(self);
}

const struct kfd_reader_ops activity_reader_ops = {
	.name = "activity",
	.create = create_activity_read,
	.prepare = list_queues_to_sample,
	.run = read_all_indices,
	.apply = apply_samples,
	.release = free_activity_read,
};
