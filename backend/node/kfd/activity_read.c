/* Reads each queue's two indices from its process's memory, and nothing else of it. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/procfs.h"
#include "node/kfd/kfd_reader.h"
#include "qos/memory.h"
#include "qos/text.h"

/* Over less time than this, a rate is mostly noise. */
#define SHORTEST_INTERVAL_NS (200 * NS_PER_MS)
/* Well within the usual limit of 1024 descriptors. */
#define MOST_OPEN_FILES 192
/* No queue gets this far, and sums of smaller ones cannot overflow. */
#define HIGHEST_INDEX (UINT64_C(1) << 52)

struct index_sample {
	struct process_id id;
	struct kfd_queue *queue; /* the sampler's, and only while the census keeps its version */
	struct queue_ring ring;
	uint64_t ring_words;
	bool is_read;
	struct queue_indices indices;
};

/* The descriptor is tied to an address space, so a reused pid cannot lead to another process. */
struct process_memory {
	struct process_id id;
	int fd;
	bool is_used;
};

struct activity_read {
	int root_fd;
	uint64_t version;
	struct index_sample *probes; /* those of one process are adjacent */
	size_t probe_count;
	struct process_memory memories[MOST_OPEN_FILES];
	size_t memory_count;
};

static void *create(const struct kfd_state *kfd)
{
	struct activity_read *self = memory_alloc(1, sizeof(*self));

	self->root_fd = fcntl(kfd->context->root_fd, F_DUPFD_CLOEXEC, 0);
	return self;
}

static void prepare(void *state, struct kfd_state *kfd)
{
	struct activity_read *self = state;

	self->version = kfd->table.version;
	self->probe_count = 0;
	for_each(process, kfd->table.processes, kfd->table.count)
		for_each(queue, process->queues, process->queue_count)
			if (process->id.start_time && kfd_queue_has_index_addresses(queue))
				*ARRAY_PUSH(self->probes,
					    self->probe_count) = (struct index_sample){
					.id = process->id,
					.queue = queue,
					.ring = queue->ring,
					.ring_words = (uint64_t)MAX(queue->ring_bytes.value,
								    queue->ring.bytes.value) /
						      sizeof(uint32_t),
				};
}

static bool read_index(int fd, struct opt_int address, uint64_t *index)
{
	return pread(fd, index, sizeof(*index), address.value) == sizeof(*index) &&
	       *index < HIGHEST_INDEX;
}

/* The read index comes first, so that it cannot have passed the write index that we see. */
static bool take_sample(int fd, struct index_sample *probe)
{
	struct queue_indices *indices = &probe->indices;

	if (!read_index(fd, probe->ring.read_address, &indices->read) ||
	    !read_index(fd, probe->ring.write_address, &indices->write))
		return false;
	indices->time_ns = clock_now_ns(&system_clock);
	uint64_t backlog = indices->write - indices->read;

	if (probe->ring.format == RING_PM4 && probe->ring_words)
		backlog %= probe->ring_words;
	else if (indices->read > indices->write)
		return false;
	indices->has_backlog = backlog > 0;
	return true;
}

static int open_memory(const struct activity_read *self, struct process_id id,
		       struct read_status *outcome)
{
	int fd = files_open(self->root_fd, "proc/%d/mem", id.pid);

	if (fd < 0 && errno != ENOENT && errno != ESRCH)
		text_format(outcome->reason, sizeof(outcome->reason),
			    "cannot read the queue indices of process %d: %s; that takes root with "
			    "CAP_SYS_PTRACE, and kernel.yama.ptrace_scope below 3",
			    id.pid, strerror(errno));
	if (fd >= 0 && !procfs_is_same_process(self->root_fd, id))
		files_close(&fd);
	return fd;
}

/* Returns whether anything was read. */
static bool sample_process(struct activity_read *self, struct index_sample *probes, size_t count,
			   struct read_status *outcome)
{
	struct process_memory fresh = { .id = probes->id }, *memory = &fresh;

	for_each(kept, self->memories, self->memory_count)
		if (process_id_equal(kept->id, probes->id))
			memory = kept;
	if (memory == &fresh)
		fresh.fd = open_memory(self, fresh.id, outcome);
	if (memory->fd < 0)
		return false;
	for_each(probe, probes, count) {
		probe->is_read = take_sample(memory->fd, probe);
		memory->is_used |= probe->is_read;
	}
	if (memory == &fresh && self->memory_count < MOST_OPEN_FILES)
		self->memories[self->memory_count++] = fresh;
	else if (memory == &fresh)
		files_close(&fresh.fd);
	return memory->is_used;
}

static void close_unused(struct activity_read *self)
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

static void run(void *state, struct read_status *outcome)
{
	struct activity_read *self = state;

	for (size_t first = 0, end = 0; first < self->probe_count; first = end) {
		while (end < self->probe_count &&
		       self->probes[end].id.pid == self->probes[first].id.pid)
			end++;
		outcome->is_read |=
			sample_process(self, self->probes + first, end - first, outcome);
	}
	outcome->is_read |= !outcome->reason[0];
	close_unused(self);
}

static void harvest(void *state, struct kfd_state *kfd, const struct read_status *outcome)
{
	const struct activity_read *self = state;
	int64_t shortest_ns = MIN(SHORTEST_INTERVAL_NS, kfd->context->settings->refresh_ns / 2);

	(void)outcome;
	if (self->version != kfd->table.version)
		return;
	for_each(probe, self->probes, self->probe_count) {
		struct kfd_queue *queue = probe->queue;

		if (probe->is_read &&
		    probe->ring.read_address.value == queue->ring.read_address.value)
			queue_progress_update(&queue->progress, probe->indices, shortest_ns);
		else
			queue->progress = (struct queue_progress){ 0 };
	}
}

static void release(void *state)
{
	struct activity_read *self = state;

	close_unused(self);
	files_close(&self->root_fd);
	free(self->probes);
	free(self);
}

const struct kfd_reader_ops activity_reader_ops = { "activity", create,	 prepare,
						    run,	harvest, release };
