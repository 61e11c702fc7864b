/*
 * Reads a queue from the job's memory while the GPU works on it: its two indices, and for a compute
 * queue the packet at its head. docs/kfd.md has the method, and what the firmware may do to it. The
 * job can write anything there, so every count is bounded.
 */
#ifndef NODE_RING_RING_H
#define NODE_RING_RING_H

#include "node/ring/job_memory.h"
#include "node/ring/packet.h"

/* This is how far the read index may lag behind the head. HIP's own hang analysis allows 32. */
#define RING_MOST_FINISHED 128

/* Where a queue is in the job's memory. An address of 0 is unknown. */
struct ring {
	uint64_t read_address, write_address;
	uint64_t base, bytes;
	bool is_pm4; /* its indices count words, and we do not read its packets */
};

struct ring_indices {
	uint64_t read, write;
	bool has_backlog; /* under PM4 that is not simply read != write */
};

/* On failure it sets errno as job_memory_read() does, or to EIO if the values are no indices. */
bool ring_read_indices(struct job_memory *memory, const struct ring *ring,
		       struct ring_indices *indices);

/*
 * Returns whether an AQL queue's backlog has in fact finished. Some GPUs write the read index only
 * now and then, so it can trail an empty queue for good. Ask only once the @indices have stood
 * still, because a packet that is not yet written looks like one that has finished.
 */
bool ring_backlog_has_finished(struct job_memory *memory, const struct ring *ring,
			       const struct ring_indices *indices);

enum head_state {
	HEAD_UNKNOWN,
	HEAD_NONE,   /* the queue has no work */
	HEAD_UNSEEN, /* it had work, but the packet could not be read or finished first */
	HEAD_FOUND,
};

struct ring_head {
	enum head_state state;
	/* The members below are valid under HEAD_FOUND. */
	struct packet packet;
	uint64_t index, write_index;
	uint64_t base, slots; /* of the ring */
};

void ring_read_head(struct job_memory *memory, const struct ring *ring, struct ring_head *head);

/*
 * Returns whether the head, or a packet behind it, completes @signal. It reads at most
 * *@packets_left packets, and lowers that number.
 */
bool ring_completes_signal(struct job_memory *memory, const struct ring_head *head, uint64_t signal,
			   size_t *packets_left);

#endif
