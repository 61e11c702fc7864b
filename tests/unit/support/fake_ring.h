/* An AQL queue in this program's own memory, laid out as AMD's runtime does, which a test fills. */
#ifndef SUPPORT_FAKE_RING_H
#define SUPPORT_FAKE_RING_H

#include "node/work/work_queue.h"

#define FAKE_RING_SLOTS 256
/* The first word of a packet of each kind. */
#define FAKE_BARRIER_AND 0x0103
#define FAKE_BARRIER_VALUE 0x020100

struct fake_ring {
	uint64_t type, base, doorbell, slots, unused_a[3];
	uint64_t write_index, unused_b[8], read_index;
	uint64_t packets[FAKE_RING_SLOTS][8];
};

/* Returns an empty queue. A child that is forked later shares it. */
struct fake_ring *fake_ring_new(void);
void fake_ring_free(struct fake_ring *ring);
struct ring fake_ring_place(const struct fake_ring *ring);

/* Submits a packet that is all 0 after its @header, and returns its words. */
uint64_t *fake_ring_add(struct fake_ring *ring, uint64_t header);
/* Submits a dispatch with a grid of 64 x 32 x 1. */
void fake_ring_dispatch(struct fake_ring *ring, uint64_t kernel_object);
/* Marks a packet as finished, and leaves the read index alone. */
void fake_ring_invalidate(struct fake_ring *ring, uint64_t index);

#endif
