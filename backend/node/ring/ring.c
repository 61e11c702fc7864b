#include "node/ring/ring.h"

#include <errno.h>
#include <string.h>

#include "qos/memory.h"

/* No queue gets through this many packets, and the limit keeps sums from overflowing. */
#define HIGHEST_INDEX (UINT64_C(1) << 52)
/* Indices that are this near each other are fetched with one read. */
#define NEARBY_BYTES 128
#define PACKETS_PER_READ (JOB_READ_BYTES / PACKET_BYTES)
/* The head is seldom further from the read index than this, and reading VRAM is slow. */
#define FIRST_PACKETS 8

/* This is the start of amd_queue_t, in which AMD's runtime keeps an AQL queue's indices. */
struct runtime_queue {
	uint64_t type_and_features, base, doorbell;
	uint32_t slots, unused_a[7];
	uint64_t write_index, unused_b[8], read_index;
};

static bool has_runtime_layout(const struct ring *ring)
{
	return ring->read_address - ring->write_address ==
	       offsetof(struct runtime_queue, read_index) -
		       offsetof(struct runtime_queue, write_index);
}

static bool fetch_index(struct job_memory *memory, uint64_t address, uint64_t *index)
{
	return job_memory_read(memory, address, index, sizeof(*index));
}

/* Sets both indices. With the runtime's layout the same read also says where the ring is. */
static bool fetch_indices(struct job_memory *memory, const struct ring *ring,
			  struct runtime_queue *queue)
{
	uint64_t start = MIN(ring->read_address, ring->write_address);
	uint64_t distance = MAX(ring->read_address, ring->write_address) - start;
	char bytes[NEARBY_BYTES + sizeof(uint64_t)];

	if (has_runtime_layout(ring))
		return job_memory_read(memory, start - offsetof(struct runtime_queue, write_index),
				       queue, sizeof(*queue));
	if (distance > NEARBY_BYTES)
		return fetch_index(memory, ring->read_address, &queue->read_index) &&
		       fetch_index(memory, ring->write_address, &queue->write_index);
	if (!job_memory_read(memory, start, bytes, distance + sizeof(uint64_t)))
		return false;
	memcpy(&queue->read_index, bytes + (ring->read_address - start), sizeof(uint64_t));
	memcpy(&queue->write_index, bytes + (ring->write_address - start), sizeof(uint64_t));
	return true;
}

/* A PM4 read index wraps at the end of the ring, while the write index does not. */
static uint64_t count_pm4_words(const struct ring *ring)
{
	return ring->is_pm4 ? ring->bytes / sizeof(uint32_t) : 0;
}

static bool read_indices(struct job_memory *memory, const struct ring *ring,
			 struct runtime_queue *queue)
{
	bool wraps = count_pm4_words(ring);

	*queue = (struct runtime_queue){ 0 };
	errno = EFAULT;
	if (!ring->read_address || !ring->write_address || !fetch_indices(memory, ring, queue))
		return false;
	/* One read is not atomic, so the read index may have passed the write index that it got. */
	if (!wraps && queue->read_index > queue->write_index &&
	    !fetch_index(memory, ring->write_address, &queue->write_index))
		return false;
	errno = EIO;
	return MAX(queue->read_index, queue->write_index) < HIGHEST_INDEX &&
	       (wraps || queue->read_index <= queue->write_index);
}

static bool has_backlog(const struct ring *ring, const struct runtime_queue *queue)
{
	uint64_t words = count_pm4_words(ring);

	return words ? queue->write_index % words != queue->read_index % words
		     : queue->write_index != queue->read_index;
}

bool ring_read_indices(struct job_memory *memory, const struct ring *ring,
		       struct ring_indices *indices)
{
	struct runtime_queue queue;

	if (!read_indices(memory, ring, &queue))
		return false;
	*indices = (struct ring_indices){ queue.read_index, queue.write_index,
					  has_backlog(ring, &queue) };
	return true;
}

bool ring_backlog_has_finished(struct job_memory *memory, const struct ring *ring,
			       const struct ring_indices *indices)
{
	uint64_t slots = ring->bytes / PACKET_BYTES;
	uint8_t newest[PACKET_BYTES];
	struct packet packet;

	/* On a ring that is more than full, the newest packet still waits for its slot. */
	return !ring->is_pm4 && ring->base && slots && indices->write - indices->read <= slots &&
	       job_memory_read(memory, ring->base + (indices->write - 1) % slots * PACKET_BYTES,
			       newest, sizeof(newest)) &&
	       !packet_decode(newest, &packet);
}

/* Reads up to @most slots from @index on, stopping at the ring's end. Returns how many, or 0. */
static size_t read_slots(struct job_memory *memory, const struct ring_head *head, uint64_t index,
			 uint64_t most, uint8_t slots[PACKETS_PER_READ][PACKET_BYTES])
{
	uint64_t slot = index % head->slots;
	size_t count = MIN(MIN(most, PACKETS_PER_READ), head->slots - slot);

	if (!job_memory_read(memory, head->base + slot * PACKET_BYTES, slots, count * PACKET_BYTES))
		return 0;
	return count;
}

/*
 * Moves head->index past the finished packets: some firmware writes the read index only now and
 * then, but marks each packet as invalid when it is done.
 */
static enum head_state skip_finished(struct job_memory *memory, struct ring_head *head)
{
	uint8_t slots[PACKETS_PER_READ][PACKET_BYTES];
	uint64_t end = MIN(head->write_index, head->index + MIN(head->slots, RING_MOST_FINISHED));

	for (uint64_t most = FIRST_PACKETS; head->index < end; most = PACKETS_PER_READ) {
		size_t count =
			read_slots(memory, head, head->index, MIN(most, end - head->index), slots);

		if (!count)
			return HEAD_UNSEEN;
		for (size_t i = 0; i < count; i++, head->index++)
			if (packet_decode(slots[i], &head->packet))
				return HEAD_FOUND;
	}
	return end == head->write_index ? HEAD_NONE : HEAD_UNKNOWN;
}

static enum head_state find_head(struct job_memory *memory, const struct ring *ring,
				 struct ring_head *head)
{
	struct runtime_queue before, after;

	if ((ring->is_pm4 && !count_pm4_words(ring)) || !read_indices(memory, ring, &before))
		return HEAD_UNKNOWN;
	if (!has_backlog(ring, &before))
		return HEAD_NONE;
	if (ring->is_pm4)
		return HEAD_UNSEEN;
	/* The driver's word is better than the job's, but mqds cannot always be read. */
	head->base = ring->base ? ring->base : before.base;
	head->slots = ring->bytes ? ring->bytes / PACKET_BYTES : before.slots;
	head->index = before.read_index;
	head->write_index = before.write_index;
	if (!head->base || !head->slots)
		return HEAD_UNSEEN;
	enum head_state state = skip_finished(memory, head);

	if (!read_indices(memory, ring, &after))
		return HEAD_UNKNOWN;
	/* Without this, a job of very short kernels would seem idle whenever we were too slow. */
	if (state == HEAD_NONE && after.read_index != before.read_index)
		return HEAD_UNSEEN;
	/*
	 * A slot is written again only once the read index has passed it. The write index alone
	 * proves nothing, because a producer raises it before it waits for room.
	 */
	if (state == HEAD_FOUND && after.read_index > head->index &&
	    after.write_index > head->index + head->slots)
		return HEAD_UNSEEN;
	return state;
}

void ring_read_head(struct job_memory *memory, const struct ring *ring, struct ring_head *head)
{
	*head = (struct ring_head){ 0 };
	head->state = find_head(memory, ring, head);
}

bool ring_completes_signal(struct job_memory *memory, const struct ring_head *head, uint64_t signal,
			   size_t *packets_left)
{
	uint8_t slots[PACKETS_PER_READ][PACKET_BYTES];
	uint64_t end = MIN(head->write_index, head->index + head->slots);
	struct packet packet;

	for (uint64_t index = head->index;
	     head->state == HEAD_FOUND && index < end && *packets_left;) {
		size_t count =
			read_slots(memory, head, index, MIN(end - index, *packets_left), slots);

		if (!count)
			return false;
		*packets_left -= count;
		for (size_t i = 0; i < count; i++, index++)
			if (packet_decode(slots[i], &packet) && packet.completion_signal == signal)
				return true;
	}
	return false;
}
