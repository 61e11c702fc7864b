#include "tables/gpu_rows.h"

#include "qos/memory.h"

static void add_partition(struct gpu *card, const struct gpu *part)
{
	opt_int_add(&card->cus, part->cus);
	opt_int_add(&card->xccs, part->xccs);
	opt_int_add(&card->compute_queues, part->compute_queues);
	opt_int_add(&card->queue_slots, part->queue_slots);
	opt_int_add(&card->processes, part->processes);
	opt_int_add(&card->process_slots, part->process_slots);
	opt_int_add(&card->vram_total_bytes, part->vram_total_bytes);
	opt_int_add(&card->vram_used_bytes, part->vram_used_bytes);
	if (part->oversubscribed.value)
		card->oversubscribed = part->oversubscribed;
}

/*
 * Writes the rows of the card that @first is on, and returns their number. Its other partitions are
 * among the @left GPUs from @first on.
 */
static size_t add_card(struct gpu_row *rows, const struct gpu *first, size_t left)
{
	struct gpu_row card = {
		.gpu = *first, .last_index = first->index, .partitions = 0, .is_partition = false
	};

	for_each(gpu, first, left) {
		if (gpu->card != first->card)
			continue;
		if (gpu != first)
			add_partition(&card.gpu, gpu);
		card.last_index = gpu->index;
		rows[++card.partitions] = (struct gpu_row){
			.gpu = *gpu, .last_index = gpu->index, .partitions = 0, .is_partition = true
		};
	}
	if (card.partitions == 1) {
		card.partitions = 0;
	} else if (first->card_vram_total_bytes.known) {
		card.gpu.vram_total_bytes = first->card_vram_total_bytes;
		card.gpu.vram_used_bytes = first->card_vram_used_bytes;
	}
	rows[0] = card;
	return 1 + (size_t)card.partitions;
}

struct gpu_row *gpu_rows_build(const struct snapshot *snapshot, size_t *count)
{
	struct gpu_row *rows = memory_alloc(2 * snapshot->gpu_count, sizeof(*rows));

	*count = 0;
	for (size_t i = 0; i < snapshot->gpu_count; i++) {
		size_t first = 0;

		while (snapshot->gpus[first].card != snapshot->gpus[i].card)
			first++;
		if (first == i)
			*count += add_card(rows + *count, &snapshot->gpus[i],
					   snapshot->gpu_count - i);
	}
	return rows;
}
