// SPDX-License-Identifier: GPL-2.0
/* Executes the packets of user PM4 queues. Only NOP and WRITE_DATA to memory are modelled. */
#include "rig.h"
#include "kfd_pm4_headers_ai.h"
#include "kfd_pm4_opcodes.h"

#define PACKET_NS NSEC_PER_USEC

/* Dwords of a WRITE_DATA packet. */
enum {
	WRITE_ADDR_LOW = 2,
	WRITE_ADDR_HIGH,
	WRITE_FIRST_VALUE
};

/* Packets may wrap around the end of the ring. */
static u32 packet_dword(struct rig_queue *queue, unsigned int index)
{
	u32 value = 0;

	rig_queue_read(queue, rig_queue_ring_addr(queue, queue->rptr + index * 4), value);
	return value;
}

static void start_packet(struct rig_queue *queue)
{
	union PM4_MES_TYPE_3_HEADER header = { .u32All = packet_dword(queue, 0) };

	if (queue->halted)
		return;
	rig_compute_connect(queue);
	if (header.type != PM4_TYPE_3 ||
	    (header.opcode != IT_NOP && header.opcode != IT_WRITE_DATA)) {
		rig_raise_bad_packet(queue);
		return;
	}
	queue->packet_bytes = rig_pm4_dwords(header.count) * 4;
	queue->remaining_ns = PACKET_NS;
}

static void write_data(struct rig_queue *queue)
{
	u64 addr =
		rig_u64(packet_dword(queue, WRITE_ADDR_HIGH), packet_dword(queue, WRITE_ADDR_LOW));

	for (unsigned int i = WRITE_FIRST_VALUE; i < queue->packet_bytes / 4; i++, addr += 4) {
		u32 value = packet_dword(queue, i);

		rig_queue_write(queue, addr, value);
	}
}

static void finish_packet(struct rig_queue *queue)
{
	union PM4_MES_TYPE_3_HEADER header = { .u32All = packet_dword(queue, 0) };
	u32 index;

	if (header.opcode == IT_WRITE_DATA)
		write_data(queue);
	queue->rptr += queue->packet_bytes;
	index = queue->rptr % queue->ring_bytes / 4;
	rig_queue_write(queue, queue->rptr_addr, index);
}

const struct rig_format rig_pm4_format = {
	.pointer_bytes = 4,
	.start = start_packet,
	.finish = finish_packet,
};
