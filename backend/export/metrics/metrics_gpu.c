/*
 * The tables (see page_writer.h) of the Prometheus metrics for each GPU and each card. A card that
 * is partitioned has several GPUs.
 *
 * metrics.h declares the groups of tables. metrics_format_page() goes through them for the
 * exporter, on the main thread of `serve`.
 */
#include "export/metrics/metrics.h"

static void walk_gpus(struct page_writer *page, const struct snapshot *snapshot)
{
	for_each(gpu, snapshot->gpus, snapshot->gpu_count) {
		struct strbuf labels = page_writer_number_label(NULL, "gpu", gpu->index);

		page_writer_add_item(page, gpu, &labels);
	}
}

static void write_info(struct page_writer *page, const void *item, const struct strbuf *labels)
{
	const struct gpu *gpu = item;
	struct strbuf all = page_writer_number_label(labels, "card", gpu->card);

	all = page_writer_label(&all, "pci", gpu->pci);
	all = page_writer_label(&all, "name", gpu->name);
	all = page_writer_label(&all, "gfx", gpu->gfx);
	all = page_writer_label(&all, "scheduler", enum_word(&scheduler_names, gpu->scheduler));
	page_writer_add_series(page, "", &all, known_real(1));
}

static const struct exported_family gpu_families[] = {
	{ "gpu_info", "A GPU: a whole card, or one partition of it.", .write = write_info },
	{ "gpu_vram_used_bytes", "VRAM in use.", MEMBER(struct gpu, vram_used_bytes) },
	{ "gpu_vram_size_bytes", "VRAM in all.", MEMBER(struct gpu, vram_total_bytes) },
	{ "gpu_compute_queues", "Compute queues that exist.", MEMBER(struct gpu, compute_queues) },
	{ "gpu_queue_slots", "Compute queues that can run without time slicing.",
	  MEMBER(struct gpu, queue_slots) },
	{ "gpu_oversubscribed", "1 while the scheduler slices time between queues.",
	  MEMBER(struct gpu, oversubscribed) },
};
const struct metric_group gpu_metric_group = METRIC_GROUP(walk_gpus, gpu_families);

static bool is_first_of_card(const struct snapshot *snapshot, const struct gpu *gpu)
{
	for (const struct gpu *earlier = snapshot->gpus; earlier < gpu; earlier++)
		if (earlier->card == gpu->card)
			return false;
	return true;
}

/*
 * A card's sensors are written once and not for each partition, so that sums over them are true.
 */
static void walk_cards(struct page_writer *page, const struct snapshot *snapshot)
{
	for_each(gpu, snapshot->gpus, snapshot->gpu_count) {
		struct strbuf labels = page_writer_number_label(NULL, "card", gpu->card);

		if (is_first_of_card(snapshot, gpu))
			page_writer_add_item(page, gpu, &labels);
	}
}

static const struct exported_family card_families[] = {
	{ "card_busy_ratio", "The card's load, from 0 to 1.",
	  MEMBER_OVER(struct gpu, busy_percent, 100) },
	{ "card_power_watts", "Power drawn.", MEMBER(struct gpu, power_watts) },
	{ "card_power_cap_watts", "Power allowed.", MEMBER(struct gpu, power_cap_watts) },
	{ "card_temperature_celsius", "Temperature.", MEMBER(struct gpu, temperature_celsius) },
};
const struct metric_group card_metric_group = METRIC_GROUP(walk_cards, card_families);
