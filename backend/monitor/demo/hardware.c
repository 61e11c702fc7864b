#include "monitor/demo/hardware.h"

#include "node/kfd/mqd_export.h"
#include "qos/memory.h"

#define PIPES 4
#define FIRST_USER_SLOT 2
#define SLOTS_PER_PIPE (DEMO_QUEUE_SLOTS / PIPES)
#define XCC_STRIDE 0x3000
#define PACKET_WORDS 16
#define RING_WORDS (1 << 18)
/* The simulated firmware saves a queue's state after this many packets. */
#define PACKETS_PER_SAVE 2048
/* A job with one queue has this CU mask: three of the five CUs of each shader engine. */
#define HALF_MASK 0x7

static void write_u64(uint32_t *words, int64_t value)
{
	words[0] = (uint32_t)value;
	words[1] = (uint32_t)(value >> 32);
}

static uint32_t doorbell_of(const struct process *process, const struct queue *queue)
{
	return (uint32_t)(INT64_C(0x1000) * (process->id.pid % 7 + 1) + 2 * queue->id.value) << 2;
}

/*
 * The word numbers in this function and the next are those of gfx942; node/kfd/mqd_decode.c names
 * them. The values only have to look plausible.
 */
static void write_sdma_mqd(uint32_t *words, const struct process *process,
			   const struct queue *queue)
{
	int64_t indices = queue->ring_base.value + queue->ring_bytes.value;

	words[0] = 18 << 1;
	write_u64(words + 1, queue->ring_base.value >> 8);
	words[8] = (uint32_t)(indices >> 32);
	words[9] = (uint32_t)indices + 16;
	words[22] = doorbell_of(process, queue);
	words[126] = (uint32_t)queue->id.value % 2;
	words[127] = (uint32_t)process->id.pid % 8;
}

static void write_compute_mqd(uint32_t *words, const struct process *process,
			      const struct queue *queue, int64_t xcc, int64_t packets)
{
	int64_t ring = queue->ring_base.value, indices = ring + queue->ring_bytes.value;
	int64_t kernel = packets / PACKETS_PER_SAVE % 4;

	words[0] = MQD_COMPUTE_HEADER;
	words[2] = 32768U << kernel;
	words[8] = 256;
	words[3] = words[4] = words[9] = words[10] = 1;
	write_u64(words + 13, (ring + (1 << 29) + 0x700 + kernel * 0x4100) >> 8);
	words[23] = words[24] = words[26] = words[27] =
		process->queue_count == 1 ? HALF_MASK : UINT32_MAX;
	write_u64(words + 96, packets);
	write_u64(words + 128, 0x6a5000 + ((process->id.pid % 64 + queue->id.value) * DEMO_XCCS +
					   xcc) * XCC_STRIDE);
	words[130] = queue->in_runlist.value;
	words[131] = 3 + (uint32_t)process->id.pid % 13;
	words[133] = 1;
	words[134] = 7;
	write_u64(words + 136, ring >> 8);
	words[138] = (uint32_t)(packets * PACKET_WORDS % RING_WORDS);
	write_u64(words + 139, indices + 128);
	write_u64(words + 141, indices + 56);
	words[143] = doorbell_of(process, queue);
	words[145] = 17;
	words[175] = words[176] = 0x3000;
	words[177] = 6 << 20;
	write_u64(words + 171, ring + (INT64_C(1) << 36) + xcc * words[177]);
	words[181] = 1;
	write_u64(words + 182, (packets + queue->backlog_packets.value) * PACKET_WORDS);
	words[226] = XCC_STRIDE;
}

static void add_mqd(struct arena *arena, const struct process *process, struct queue *queue,
		    const struct sample_request *request)
{
	uint32_t words[DEMO_XCCS][MQD_COMPUTE_WORDS] = { 0 },
		 before[DEMO_XCCS][MQD_COMPUTE_WORDS] = { 0 };
	struct decoded_mqd descriptor = { .words = (uint32_t *)words,
					  .word_count = MQD_SDMA_WORDS,
					  .copies = 1,
					  .read_ns = request->now_ns };
	int64_t unsaved = queue->read_index.value % PACKETS_PER_SAVE;
	int64_t saved = queue->read_index.value - unsaved;

	if (queue->type == QUEUE_SDMA) {
		write_sdma_mqd(words[0], process, queue);
	} else {
		descriptor.word_count = MQD_COMPUTE_WORDS;
		descriptor.copies = DEMO_XCCS;
		for (int xcc = 0; xcc < DEMO_XCCS; xcc++) {
			write_compute_mqd(words[xcc], process, queue, xcc, saved);
			write_compute_mqd(before[xcc], process, queue, xcc,
					  saved - PACKETS_PER_SAVE);
		}
	}
	if (queue->packets_per_s.value > 0) {
		descriptor.words_before = (uint32_t *)before;
		descriptor.changed_ns =
			known_int(request->now_ns - (int64_t)((double)(unsaved * NS_PER_S) /
							      queue->packets_per_s.value));
	}
	mqd_decode(&descriptor, queue->type, MQD_V9);
	queue->mqd = mqd_export(arena, &descriptor, request->now_ns,
				request->details & DETAIL_WORDS &&
					request->inspected == process->id.pid);
}

static void add_slots(struct arena *arena, struct gpu *gpu)
{
	for (int i = 0; i < DEMO_XCCS * DEMO_QUEUE_SLOTS; i++)
		*ARENA_PUSH(arena, gpu->slots, gpu->slot_count) = (struct gpu_slot){
			.xcc = i / DEMO_QUEUE_SLOTS,
			.pipe = i % DEMO_QUEUE_SLOTS / SLOTS_PER_PIPE,
			.queue = FIRST_USER_SLOT + i % SLOTS_PER_PIPE,
		};
}

/* Queues are dealt out to the pipes in turn, and take the same slot on every XCC. */
static void occupy_slots(struct gpu *gpu, int turn, pid_t pid, const struct queue *queue)
{
	for_each(slot, gpu->slots, gpu->slot_count) {
		if (slot->pipe == turn % PIPES && slot->queue == FIRST_USER_SLOT + turn / PIPES) {
			slot->active = true;
			slot->pid = known_int(pid);
			slot->queue_id = queue->id;
			slot->rptr = known_int(queue->read_index.value * PACKET_WORDS % RING_WORDS);
			slot->wptr = known_int(queue->write_index.value * PACKET_WORDS);
			slot->backlog_packets = queue->backlog_packets;
		}
	}
}

/* Counts the GPU's queues and, if @is_detailed, fills in its slots and runlist. */
static void schedule_queues(struct snapshot *draft, struct gpu *gpu, bool is_detailed)
{
	int mapped = 0;

	if (is_detailed)
		add_slots(draft->arena, gpu);
	for_each(process, draft->processes, draft->process_count) {
		struct runlist_entry entry = { known_int(process->id.pid),
					       .pasid =
						       0x8001 + (int)(process - draft->processes) };

		for_each(queue, process->queues, process->queue_count) {
			if (queue->gpu_id.value != gpu->gpu_id.value)
				continue;
			gpu->compute_queues.value += queue->type == QUEUE_COMPUTE;
			entry.sdma_queues += queue->in_runlist.value && queue->type == QUEUE_SDMA;
			if (queue->in_runlist.value && queue->type == QUEUE_COMPUTE) {
				entry.compute_queues++;
				occupy_slots(gpu, mapped++, process->id.pid, queue);
			}
		}
		if (is_detailed && entry.compute_queues)
			*ARENA_PUSH(draft->arena, gpu->runlist, gpu->runlist_count) = entry;
	}
	gpu->has_runlist = known_bool(mapped > 0);
	gpu->oversubscribed = known_bool(mapped > DEMO_QUEUE_SLOTS);
}

void demo_hardware_fill(struct snapshot *draft, const struct sample_request *request)
{
	for_each(process, draft->processes, draft->process_count)
		for_each(queue, process->queues, process->queue_count)
			add_mqd(draft->arena, process, queue, request);
	for_each(gpu, draft->gpus, draft->gpu_count)
		schedule_queues(draft, gpu, request->details & DETAIL_HQDS);
}
