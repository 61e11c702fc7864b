#include "node/kfd/hqds_parse.h"

#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"

#define MOST_SLOTS 2048
#define ACTIVE_WORD 2
#define FEWEST_SDMA_WORDS 35

static void end_slot(struct hexdump *dump)
{
	struct hqds *hqds = CONTAINER_OF(dump, struct hqds, dump);
	const struct hqd *slot = hqds->slot;

	if (slot && slot->word_count < (slot->kind == HQD_SDMA ? FEWEST_SDMA_WORDS : HQDS_CP_WORDS))
		hexdump_set_problem(dump, "a slot is cut off near line %zu", dump->lines.number);
	hqds->slot = NULL;
}

static bool match_slot(const char *line, struct hqd *slot)
{
	uint32_t numbers[3];
	/* Drivers from before there were XCCs leave this part out. */
	const char *rest = hexdump_match(line, "Inst %d , ", &slot->xcc);

	if (!rest)
		rest = line;
	if (hexdump_match(rest, "HIQ on MEC %d Pipe %d Queue %d", numbers))
		slot->kind = HQD_HIQ;
	else if (hexdump_match(rest, "CP Pipe %d , Queue %d", numbers + 1))
		slot->kind = HQD_CP;
	else if (hexdump_match(rest, "SDMA Engine %d , RLC %d", numbers + 1))
		slot->kind = HQD_SDMA;
	else
		return false;
	slot->pipe = numbers[1];
	slot->queue = numbers[2];
	return true;
}

static void begin_node(struct hqds *hqds, const struct hqds_node *node)
{
	if (hqds->count == LIMIT_GPUS) {
		hexdump_stop(&hqds->dump, LIMIT_GPUS, "GPU nodes");
		return;
	}
	hqds->node = ARRAY_PUSH(hqds->nodes, hqds->count);
	*hqds->node = *node;
}

static void begin_slot(struct hqds *hqds, const struct hqd *slot)
{
	if (hqds->node->slot_count == MOST_SLOTS) {
		hexdump_stop(&hqds->dump, MOST_SLOTS, "slots on a GPU");
		return;
	}
	hqds->slot = ARRAY_PUSH(hqds->node->slots, hqds->node->slot_count);
	*hqds->slot = *slot;
}

static bool parse_heading(struct hexdump *dump, const char *line)
{
	struct hqds *hqds = CONTAINER_OF(dump, struct hqds, dump);
	struct hqds_node node = { 0 };
	struct hqd slot = { 0 };

	end_slot(dump);
	if (hexdump_match_node(line, &node.node, &node.gpu_id))
		begin_node(hqds, &node);
	else if (hqds->node && match_slot(line, &slot))
		begin_slot(hqds, &slot);
	else
		return hqds->node && hexdump_match(line, "Device is stopped", NULL);
	return true;
}

/*
 * Registers are known by position, so a missing line must not go unnoticed. The addresses of an
 * SDMA slot have gaps, and cannot be checked.
 */
static bool add_registers(struct hexdump *dump, uint32_t address, const uint32_t *words,
			  size_t count)
{
	struct hqds *hqds = CONTAINER_OF(dump, struct hqds, dump);
	struct hqd *slot = hqds->slot;

	if (!slot || slot->word_count + count > HQDS_MOST_WORDS)
		return false;
	if (slot->kind != HQD_SDMA && slot->word_count && slot->word_count < HQDS_CP_WORDS &&
	    address != hqds->next_address)
		return false;
	memcpy(slot->words + slot->word_count, words, count * sizeof(uint32_t));
	slot->word_count += count;
	hqds->next_address = address + (uint32_t)(count * sizeof(uint32_t));
	return true;
}

/* If the lost line may have named a GPU, the slots after it are not the last GPU's. */
static void handle_gap(struct hexdump *dump, const char *line)
{
	struct hqds *hqds = CONTAINER_OF(dump, struct hqds, dump);

	hqds->slot = NULL;
	if (strcasestr(line, "Node") || strcasestr(line, "gpu_id"))
		hqds->node = NULL;
}

void hqds_begin(struct hqds *hqds)
{
	static const struct hexdump_grammar grammar = { parse_heading, add_registers, handle_gap,
							end_slot };

	*hqds = (struct hqds){ 0 };
	hexdump_begin(&hqds->dump, &grammar);
}

void hqds_free(struct hqds *hqds)
{
	for_each(node, hqds->nodes, hqds->count)
		free(node->slots);
	free(hqds->nodes);
	*hqds = (struct hqds){ 0 };
}

bool hqds_is_active(const struct hqd *slot)
{
	return slot->kind == HQD_CP && slot->word_count >= HQDS_CP_WORDS &&
	       slot->words[ACTIVE_WORD] & 1;
}
