#include "node/kfd/slot_decode.h"

#include <string.h>

#include "qos/memory.h"

#define RING_CONTROL_REGISTER 17
#define RING_EMPTY_BIT 0x8000
#define WORD_BYTES 4
#define PACKET_WORDS 16

/* A slot's registers are a part of an MQD, so the MQD decoder can read them. */
static struct decoded_mqd decode_registers(const struct hqd *slot)
{
	uint32_t words[HQDS_FIRST_MQD_WORD + HQDS_CP_WORDS] = { MQD_COMPUTE_HEADER };
	struct decoded_mqd descriptor = { .words = words, .word_count = ARRAY_SIZE(words) };

	memcpy(words + HQDS_FIRST_MQD_WORD, slot->words, HQDS_CP_WORDS * sizeof(uint32_t));
	mqd_decode(&descriptor, QUEUE_COMPUTE, MQD_COMMON);
	return (struct decoded_mqd){ .mqd = descriptor.mqd, .ring = descriptor.ring };
}

struct queue_ring slot_decode_ring(const struct hqd *slot)
{
	return decode_registers(slot).ring;
}

static struct opt_int count_backlog(const struct decoded_mqd *descriptor, bool is_marked_empty)
{
	int64_t ring_words = descriptor->ring.bytes.value / WORD_BYTES;
	int64_t rptr = descriptor->mqd.rptr.value, wptr = descriptor->mqd.wptr.value;

	/* Pointers that do not fit the ring are damaged. */
	if (rptr >= ring_words || wptr < 0)
		return (struct opt_int){ 0 };
	/* Only the read pointer wraps, so a plain difference would count every earlier lap. */
	int64_t words = (wptr % ring_words + ring_words - rptr) % ring_words;

	/* The pointers also meet when the ring is full. */
	if (!words)
		return (struct opt_int){ is_marked_empty, 0 };
	/* PM4 packets vary in length, so words do not tell their number. */
	if (descriptor->ring.format != RING_AQL || wptr % PACKET_WORDS)
		return (struct opt_int){ 0 };
	/* A packet that has been read in part still waits. */
	return known_int((words + PACKET_WORDS - 1) / PACKET_WORDS);
}

struct gpu_slot slot_decode(const struct hqd *slot)
{
	struct gpu_slot shown = {
		.xcc = (int)slot->xcc,
		.pipe = (int)slot->pipe,
		.queue = (int)slot->queue,
		.active = hqds_is_active(slot),
		.pid = slot->pid,
		.queue_id = slot->queue_id,
	};

	/* A vacated slot keeps the pointers of a queue that has left. */
	if (!shown.active)
		return shown;
	struct decoded_mqd descriptor = decode_registers(slot);

	shown.rptr = descriptor.mqd.rptr;
	if (descriptor.mqd.wptr.value >= 0)
		shown.wptr = descriptor.mqd.wptr;
	shown.backlog_packets =
		count_backlog(&descriptor, slot->words[RING_CONTROL_REGISTER] & RING_EMPTY_BIT);
	return shown;
}
