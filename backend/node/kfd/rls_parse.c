#include "node/kfd/rls_parse.h"

#include <stdlib.h>

#include "qos/memory.h"

/*
 * A runlist is a series of PM4 packets of type 3. Each MAP_PROCESS is followed by a MAP_QUEUES for
 * each of its queues. An oversubscribed runlist ends in a RUN_LIST, which makes it loop.
 */
#define PACKET_TYPE 3
#define MAP_PROCESS 0xa1
#define MAP_QUEUES 0xa2
#define RUN_LIST 0xa5
#define MAP_QUEUES_WORDS 7
#define QUEUE_COUNT_WORD 13

static size_t packet_length(uint32_t header)
{
	return (header >> 16 & 0x3fff) + 2;
}

static bool parse_map_process(struct rls *rls)
{
	const uint32_t *packet = rls->packet;
	size_t length = rls->packet_words;

	if (rls->node->process_count == LIMIT_PROCESSES) {
		hexdump_stop(&rls->dump, LIMIT_PROCESSES, "processes");
		return false;
	}
	*ARRAY_PUSH(rls->node->processes, rls->node->process_count) = (struct rls_process){
		.pasid = packet[1] & 0xffff,
		.total_queues = length > QUEUE_COUNT_WORD ? packet[QUEUE_COUNT_WORD] >> 22 : 0,
	};
	return true;
}

static bool parse_map_queues(struct rls *rls)
{
	const uint32_t *packet = rls->packet;

	if (rls->packet_words < MAP_QUEUES_WORDS || !rls->node->process_count)
		return false;
	struct rls_process *process = &rls->node->processes[rls->node->process_count - 1];
	uint32_t engine = packet[1] >> 26 & 7, bank = packet[1] >> 2 & 3;

	if (process->queue_count == LIMIT_QUEUES_PER_PROCESS) {
		hexdump_stop(&rls->dump, LIMIT_QUEUES_PER_PROCESS, "queues in a process");
		return false;
	}
	struct rls_queue *queue = ARRAY_PUSH(process->queues, process->queue_count);

	*queue = (struct rls_queue){
		.type = bank || engine >= 2 ? QUEUE_SDMA : QUEUE_COMPUTE,
		.doorbell = packet[2] >> 2 & 0x3ffffff,
		.mqd_address = (uint64_t)packet[4] << 32 | packet[3],
		.write_address = (uint64_t)packet[6] << 32 | packet[5],
	};
	/* Bank 0 numbers two SDMA engines from 2 on. Each further bank has eight engines. */
	if (queue->type == QUEUE_SDMA)
		queue->sdma_engine = bank ? engine + (bank - 1) * 8 : engine - 2;
	return true;
}

/* Adds a word to the current packet, and parses that once it is complete. False if it is bad. */
static bool add_packet_word(struct rls *rls, uint32_t word)
{
	if (!rls->packet_words && word >> 30 != PACKET_TYPE)
		return false;
	if (rls->packet_words < RLS_PACKET_WORDS)
		rls->packet[rls->packet_words] = word;
	if (++rls->packet_words < packet_length(rls->packet[0]))
		return true;
	uint32_t opcode = rls->packet[0] >> 8 & 0xff;

	if ((opcode == MAP_PROCESS && !parse_map_process(rls)) ||
	    (opcode == MAP_QUEUES && !parse_map_queues(rls)))
		return false;
	rls->node->is_oversubscribed |= opcode == RUN_LIST;
	rls->packet_words = 0;
	return true;
}

static bool add_packet_words(struct hexdump *dump, uint32_t offset, const uint32_t *words,
			     size_t count)
{
	struct rls *rls = CONTAINER_OF(dump, struct rls, dump);

	if (!rls->node || offset != rls->node_words * sizeof(uint32_t))
		return false;
	rls->node->is_active = true;
	rls->node_words += count;
	for (size_t i = 0; i < count; i++)
		if (!add_packet_word(rls, words[i]))
			return false;
	return true;
}

static void end_node(struct hexdump *dump)
{
	struct rls *rls = CONTAINER_OF(dump, struct rls, dump);

	if (!rls->node)
		return;
	rls->node->is_whole = rls->node_words && !rls->packet_words;
	if (!rls->node->is_whole)
		hexdump_set_problem(dump, "the runlist of node %d is cut off", rls->node->node);
	rls->node = NULL;
}

static bool parse_heading(struct hexdump *dump, const char *line)
{
	struct rls *rls = CONTAINER_OF(dump, struct rls, dump);
	struct rls_node node = { 0 };

	if (rls->node && !rls->node_words && hexdump_match(line, "No active runlist", NULL)) {
		rls->node->is_whole = true;
		rls->node = NULL;
		return true;
	}
	if (!hexdump_match_node(line, &node.node, &node.gpu_id))
		return false;
	end_node(dump);
	if (rls->count == LIMIT_GPUS) {
		hexdump_stop(dump, LIMIT_GPUS, "GPU nodes");
		return true;
	}
	rls->node = ARRAY_PUSH(rls->nodes, rls->count);
	*rls->node = node;
	rls->node_words = rls->packet_words = 0;
	return true;
}

static void handle_gap(struct hexdump *dump, const char *line)
{
	(void)line;
	CONTAINER_OF(dump, struct rls, dump)->node = NULL;
}

void rls_begin(struct rls *rls)
{
	static const struct hexdump_grammar grammar = { parse_heading, add_packet_words, handle_gap,
							end_node };

	*rls = (struct rls){ 0 };
	hexdump_begin(&rls->dump, &grammar);
}

void rls_free(struct rls *rls)
{
	for_each(node, rls->nodes, rls->count) {
		for_each(process, node->processes, node->process_count)
			free(process->queues);
		free(node->processes);
	}
	free(rls->nodes);
	*rls = (struct rls){ 0 };
}

const struct rls_node *rls_find(const struct rls *rls, uint32_t gpu_id)
{
	for_each(node, rls->nodes, rls->count)
		if (node->gpu_id == gpu_id)
			return node;
	return NULL;
}
