// SPDX-License-Identifier: MIT
/*
 * hsakmt-check shows that libhsakmt works on the fake GPUs. It makes a PM4 queue with that library
 * alone, and has the queue write to memory.
 */
#include <err.h>
#include <hsakmt/hsakmt.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#define PAGE_BYTES 4096
#define RING_DWORDS (PAGE_BYTES / 4)
#define PACKETS 300 /* more than the ring holds */
#define WAIT_MS 5000

#define WRITE_DATA_HEADER 0xc0033700 /* type 3, opcode 0x37, five dwords */
#define WRITE_TO_MEMORY 0x00100500   /* and confirm the write */

#define KMT(call) check(hsaKmt##call, "hsaKmt" #call)

static void check(HSAKMT_STATUS status, const char *call)
{
	if (status != HSAKMT_STATUS_SUCCESS)
		errx(1, "%s: status %d", call, status);
}

static unsigned first_gpu_node(void)
{
	HsaSystemProperties system;
	HsaNodeProperties properties;

	KMT(AcquireSystemProperties(&system));
	for (unsigned node = 0; node < system.NumNodes; node++) {
		KMT(GetNodeProperties(node, &properties));
		if (properties.NumFComputeCores)
			return node;
	}
	errx(1, "there is no GPU");
}

static uint32_t *allocate_page(void)
{
	HsaMemFlags flags = { .ui32 = { .HostAccess = 1, .ExecuteAccess = 1, .Uncached = 1 } };
	void *page;

	KMT(AllocMemory(0, PAGE_BYTES, flags, &page));
	KMT(MapMemoryToGPU(page, PAGE_BYTES, NULL));
	return page;
}

static void submit_write(HsaQueueResource *queue, uint32_t *ring, volatile uint32_t *target,
			 uint32_t value)
{
	const uint32_t packet[] = {
		WRITE_DATA_HEADER,	 WRITE_TO_MEMORY, (uintptr_t)target,
		(uintptr_t)target >> 32, value,
	};
	uint64_t position = *queue->Queue_write_ptr_aql;

	for (size_t i = 0; i < sizeof(packet) / sizeof(*packet); i++)
		ring[position++ % RING_DWORDS] = packet[i];
	__atomic_store_n(queue->Queue_write_ptr_aql, position, __ATOMIC_RELEASE);
	__atomic_store_n(queue->Queue_DoorBell_aql, position, __ATOMIC_RELEASE);
}

int main(void)
{
	HsaQueueResource queue = { 0 };

	KMT(OpenKFD());
	unsigned node = first_gpu_node();
	uint32_t *ring = allocate_page();
	volatile uint32_t *result = allocate_page();

	KMT(CreateQueue(node, HSA_QUEUE_COMPUTE, 100, HSA_QUEUE_PRIORITY_NORMAL, ring, PAGE_BYTES,
			NULL, &queue));
	for (uint32_t value = 1; value <= PACKETS; value++) {
		submit_write(&queue, ring, result, value);
		for (unsigned waited = 0; *result != value; waited++) {
			if (waited == WAIT_MS)
				errx(1, "packet %u did not complete", value);
			usleep(1000);
		}
	}
	KMT(DestroyQueue(queue.QueueId));
	KMT(CloseKFD());
	printf("%u packets completed\n", PACKETS);
	return 0;
}
