/*
 * Fuzzes the reading of queues' heads and barriers. The input is the whole of a job's memory, with
 * two queues at its start. Each says where its own ring is, as AMD's runtime does.
 */
#include <fcntl.h>
#include <unistd.h>

#include "fuzz.h"
#include "node/work/work_queue.h"
#include "qos/memory.h"

#define QUEUE_BYTES 136
#define WRITE_INDEX_OFFSET 56
#define READ_INDEX_OFFSET 128
/* Two heads and two searches for the end of a barrier take fewer, even one packet at a time. */
#define MOST_READS 33100

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct job_memory memory = { .fd = open(fuzz_file(bytes, size), O_RDONLY) };
	struct work_queue queues[2] = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(queues); i++) {
		const struct ring_head *head = &queues[i].record.head;

		queues[i].plan.id = known_int((int64_t)i);
		queues[i].plan.ring.write_address = i * QUEUE_BYTES + WRITE_INDEX_OFFSET;
		queues[i].plan.ring.read_address = i * QUEUE_BYTES + READ_INDEX_OFFSET;
		work_queue_read(&queues[i], &memory, 1);
		assert(head->state != HEAD_FOUND || head->index < head->write_index);
	}
	for_each(queue, queues, ARRAY_SIZE(queues)) {
		const struct ring_head *head = &queue->record.head;

		if (head->state == HEAD_FOUND && head->packet.type == PACKET_BARRIER)
			work_queue_explain_barrier(queue, queues, ARRAY_SIZE(queues), &memory);
		fuzz_check_clean(queue->record.waits_for);
	}
	assert(memory.reads <= MOST_READS);
	close(memory.fd);
	return 0;
}
