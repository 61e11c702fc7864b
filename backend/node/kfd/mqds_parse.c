#include "node/kfd/mqds_parse.h"

#include <stdlib.h>
#include <string.h>

#include "node/kfd/mqd_decode.h"
#include "qos/memory.h"

/* This leaves room for 16 XCCs, with descriptors twice today's size. */
#define MOST_WORDS ((size_t)16 * 2 * MQD_COMPUTE_WORDS)
#define TABLE_SIZE ((size_t)2 * LIMIT_PROCESSES)

static void report_cut_queue(struct mqds *mqds)
{
	hexdump_set_problem(&mqds->dump, "a queue of process %d is cut off near line %zu",
			    mqds->process->pid, mqds->dump.lines.number);
}

/* Ends one XCC's copy of the MQD. An incomplete copy is kept only if it is the first. */
static void end_copy(struct mqds *mqds)
{
	struct mqds_queue *queue = mqds->queue;
	size_t length = mqds->pending_count - mqds->copy_start;

	if (!queue->copies) {
		queue->word_count = length;
		if (length < (queue->type == QUEUE_SDMA ? MQD_SDMA_WORDS : MQD_COMPUTE_WORDS))
			report_cut_queue(mqds);
	} else if (length != queue->word_count) {
		report_cut_queue(mqds);
		mqds->pending_count = mqds->copy_start;
		return;
	}
	queue->copies += length > 0;
	mqds->copy_start = mqds->pending_count;
}

static void end_queue(struct mqds *mqds)
{
	if (!mqds->queue)
		return;
	end_copy(mqds);
	if (mqds->pending_count) {
		mqds->queue->words = memory_resize(NULL, mqds->pending_count, sizeof(uint32_t));
		memcpy(mqds->queue->words, mqds->pending, mqds->pending_count * sizeof(uint32_t));
	}
	mqds->queue = NULL;
	mqds->pending_count = mqds->copy_start = 0;
}

/* A process with several KFD contexts is listed once for each. */
static void begin_process(struct mqds *mqds, pid_t pid, uint32_t pasid)
{
	size_t slot = (size_t)pid * 40503 % TABLE_SIZE;

	while (mqds->by_pid[slot] && mqds->processes[mqds->by_pid[slot] - 1].pid != pid)
		slot = (slot + 1) % TABLE_SIZE;
	if (!mqds->by_pid[slot]) {
		if (mqds->count == LIMIT_PROCESSES) {
			hexdump_stop(&mqds->dump, LIMIT_PROCESSES, "processes");
			return;
		}
		*ARRAY_PUSH(mqds->processes, mqds->count) =
			(struct mqds_process){ .pid = pid, .pasid = pasid };
		mqds->by_pid[slot] = (uint16_t)mqds->count;
	}
	mqds->process = &mqds->processes[mqds->by_pid[slot] - 1];
}

static void begin_queue(struct mqds *mqds, enum queue_type type, uint32_t gpu_id)
{
	struct mqds_process *process = mqds->process;

	if (!process) {
		hexdump_set_problem(&mqds->dump, "the queue on line %zu has no process",
				    mqds->dump.lines.number);
	} else if (process->queue_count == LIMIT_QUEUES_PER_PROCESS) {
		hexdump_stop(&mqds->dump, LIMIT_QUEUES_PER_PROCESS, "queues in a process");
	} else {
		mqds->queue = ARRAY_PUSH(process->queues, process->queue_count);
		*mqds->queue = (struct mqds_queue){ .gpu_id = gpu_id, .type = type };
	}
}

/* Returns whether the heading is of one of the driver's own queues, or one of its complaints. */
static bool is_driver_queue(const char *line)
{
	return hexdump_match(line, "DIQ on device", NULL) ||
	       hexdump_match(line, "Bad user queue", NULL) ||
	       hexdump_match(line, "Bad kernel queue", NULL) ||
	       hexdump_match(line, "Weird:", NULL) || hexdump_match(line, "Queue node with", NULL);
}

static bool parse_heading(struct hexdump *dump, const char *line)
{
	struct mqds *mqds = CONTAINER_OF(dump, struct mqds, dump);
	uint32_t numbers[2];
	const char *rest;

	end_queue(mqds);
	mqds->skips_words = false;
	if ((rest = hexdump_match(line, "Compute queue on device %x", numbers)) && !*rest)
		begin_queue(mqds, QUEUE_COMPUTE, numbers[0]);
	else if ((rest = hexdump_match(line, "SDMA queue on device %x", numbers)) && !*rest)
		begin_queue(mqds, QUEUE_SDMA, numbers[0]);
	else if (hexdump_match(line, "Process %d PASID 0x%x :", numbers) ||
		 hexdump_match(line, "Process %d PASID %d :", numbers))
		begin_process(mqds, (pid_t)numbers[0], numbers[1]);
	else if (is_driver_queue(line))
		mqds->skips_words = true;
	else
		return false;
	return true;
}

static bool add_mqd_words(struct hexdump *dump, uint32_t offset, const uint32_t *words,
			  size_t count)
{
	struct mqds *mqds = CONTAINER_OF(dump, struct mqds, dump);

	if (!mqds->queue)
		return mqds->skips_words;
	if (offset == 0 && mqds->pending_count > mqds->copy_start) {
		/* What follows an SDMA queue's first block are its neighbours in memory. */
		if (mqds->queue->type == QUEUE_SDMA) {
			end_queue(mqds);
			mqds->skips_words = true;
			return true;
		}
		end_copy(mqds);
	}
	if (offset != (mqds->pending_count - mqds->copy_start) * sizeof(uint32_t) ||
	    mqds->pending_count + HEXDUMP_LINE_WORDS > MOST_WORDS)
		return false;
	memcpy(mqds->pending + mqds->pending_count, words, HEXDUMP_LINE_WORDS * sizeof(uint32_t));
	mqds->pending_count += count;
	return true;
}

/* If the lost line may have named a process, the queues after it are not the last process's. */
static void handle_gap(struct hexdump *dump, const char *line)
{
	struct mqds *mqds = CONTAINER_OF(dump, struct mqds, dump);

	end_queue(mqds);
	mqds->skips_words = true;
	if (strcasestr(line, "Process") || strcasestr(line, "PASID"))
		mqds->process = NULL;
}

/* A cut between two copies leaves no trace, except that the GPU's other queues have more. */
static void end_dump(struct hexdump *dump)
{
	struct mqds *mqds = CONTAINER_OF(dump, struct mqds, dump);
	const struct mqds_queue *last = mqds->queue;

	end_queue(mqds);
	if (!last || last->type != QUEUE_COMPUTE)
		return;
	for_each(process, mqds->processes, mqds->count)
		for_each(queue, process->queues, process->queue_count)
			if (queue->gpu_id == last->gpu_id && queue->copies > last->copies)
				report_cut_queue(mqds);
}

void mqds_begin(struct mqds *mqds)
{
	static const struct hexdump_grammar grammar = { parse_heading, add_mqd_words, handle_gap,
							end_dump };

	*mqds = (struct mqds){ .pending = memory_resize(NULL, MOST_WORDS, sizeof(uint32_t)),
			       .by_pid = memory_alloc(TABLE_SIZE, sizeof(uint16_t)) };
	hexdump_begin(&mqds->dump, &grammar);
}

void mqds_free(struct mqds *mqds)
{
	for_each(process, mqds->processes, mqds->count) {
		for_each(queue, process->queues, process->queue_count)
			free(queue->words);
		free(process->queues);
	}
	free(mqds->processes);
	free(mqds->pending);
	free(mqds->by_pid);
	*mqds = (struct mqds){ 0 };
}
