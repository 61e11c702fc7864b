#include "node/work/ring.h"

#include "qos/memory.h"

/* No queue gets through this many packets, and the limit keeps sums from overflowing. */
#define HIGHEST_INDEX (UINT64_C(1) << 52)
/* The write index is read first, so the read index may have passed it, but not by much. */
#define LONGEST_OVERTAKE 4096
#define PACKETS_PER_READ (JOB_MEMORY_LARGEST_READ / PACKET_BYTES)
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

/* Sets both indices. With the runtime's layout that takes one read, which also gives the ring. */
static bool read_indices(struct job_memory *memory, const struct ring *ring,
			 struct runtime_queue *queue)
{
	bool is_read;

	*queue = (struct runtime_queue){ 0 };
	if (!ring->read_address || !ring->write_address)
		return false;
	if (has_runtime_layout(ring))
		is_read = job_memory_read(
			memory, ring->write_address - offsetof(struct runtime_queue, write_index),
			queue, sizeof(*queue));
	else
		is_read = job_memory_read(memory, ring->write_address, &queue->write_index,
					  sizeof(uint64_t)) &&
			  job_memory_read(memory, ring->read_address, &queue->read_index,
					  sizeof(uint64_t));
	return is_read && queue->write_index < HIGHEST_INDEX && queue->read_index < HIGHEST_INDEX;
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

/* A PM4 read index wraps at the end of the ring, while the write index does not. */
static enum head_state find_pm4_state(const struct ring *ring, const struct runtime_queue *queue)
{
	uint64_t words = ring->bytes / sizeof(uint32_t);

	if (!words)
		return HEAD_UNKNOWN;
	return queue->write_index % words == queue->read_index % words ? HEAD_NONE : HEAD_UNSEEN;
}

static enum head_state find_head(struct job_memory *memory, const struct ring *ring,
				 struct ring_head *head)
{
	struct runtime_queue before, after;

	if (!read_indices(memory, ring, &before))
		return HEAD_UNKNOWN;
	if (ring->is_pm4)
		return find_pm4_state(ring, &before);
	if (before.read_index >= before.write_index)
		return before.read_index - before.write_index <= LONGEST_OVERTAKE ? HEAD_NONE
										  : HEAD_UNKNOWN;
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
