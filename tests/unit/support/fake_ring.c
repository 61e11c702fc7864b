#include "support/fake_ring.h"

#include <err.h>
#include <string.h>
#include <sys/mman.h>

#define INVALID_HEADER 1
#define DISPATCH_HEADER 0x0b02

struct fake_ring *fake_ring_new(void)
{
	struct fake_ring *ring = mmap(NULL, sizeof(*ring), PROT_READ | PROT_WRITE,
				      MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (ring == MAP_FAILED)
		err(1, "cannot map a ring");
	for (uint64_t i = 0; i < FAKE_RING_SLOTS; i++)
		fake_ring_invalidate(ring, i);
	return ring;
}

void fake_ring_free(struct fake_ring *ring)
{
	munmap(ring, sizeof(*ring));
}

struct ring fake_ring_place(const struct fake_ring *ring)
{
	return (struct ring){ .read_address = (uintptr_t)&ring->read_index,
			      .write_address = (uintptr_t)&ring->write_index,
			      .base = (uintptr_t)ring->packets,
			      .bytes = sizeof(ring->packets) };
}

uint64_t *fake_ring_add(struct fake_ring *ring, uint64_t header)
{
	uint64_t *words = ring->packets[ring->write_index++ % FAKE_RING_SLOTS];

	memset(words, 0, PACKET_BYTES);
	words[0] = header;
	return words;
}

void fake_ring_dispatch(struct fake_ring *ring, uint64_t kernel_object)
{
	uint64_t *words = fake_ring_add(ring, DISPATCH_HEADER);

	words[1] = UINT64_C(64) << 32;
	words[2] = UINT64_C(1) << 32 | 32;
	words[4] = kernel_object;
}

void fake_ring_invalidate(struct fake_ring *ring, uint64_t index)
{
	ring->packets[index % FAKE_RING_SLOTS][0] = INVALID_HEADER;
}
