#include <inttypes.h>

#include "qos/memory.h"
#include "tables/columns.h"
#include "tables/format.h"

#define OVERVIEW_COLUMNS 8

static const struct gpu *gpu_of(const void *item)
{
	return &((const struct gpu_row *)item)->gpu;
}

/* What is true of the whole card stands once, in its row. */
static bool is_left_to_card(const void *item, struct column_field *field)
{
	if (((const struct gpu_row *)item)->is_partition)
		column_set_text(field, "");
	return field->known;
}

static void set_share(struct column_field *field,
		      void (*set)(struct column_field *field, struct opt_int value),
		      struct opt_int part, struct opt_int whole)
{
	struct column_field top = { .text = COLUMN_UNKNOWN }, bottom = top;

	set(&top, part);
	set(&bottom, whole);
	if (part.known || whole.known)
		column_set(field, top.order, "%s/%s", top.text, bottom.text);
}

static void get_index(const void *item, struct column_field *field)
{
	column_set(field, gpu_of(item)->index, "%s", format_gpu_range(item).text);
}

static void get_name(const void *item, struct column_field *field)
{
	const struct gpu_row *row = item;

	if (row->is_partition && row->gpu.partition.known)
		column_set(field, 0, "partition %" PRId64, row->gpu.partition.value);
	else
		column_set_text(field, row->gpu.name);
}

static void get_pci(const void *item, struct column_field *field)
{
	if (!is_left_to_card(item, field))
		column_set_text(field, gpu_of(item)->pci);
}

static void get_busy(const void *item, struct column_field *field)
{
	struct opt_int busy = gpu_of(item)->busy_percent;

	if (!is_left_to_card(item, field) && busy.known)
		column_set(field, (double)busy.value, "%" PRId64 "%%", busy.value);
}

static void get_vram(const void *item, struct column_field *field)
{
	set_share(field, column_set_bytes, gpu_of(item)->vram_used_bytes,
		  gpu_of(item)->vram_total_bytes);
}

static void get_queues(const void *item, struct column_field *field)
{
	const struct gpu *gpu = gpu_of(item);

	set_share(field, column_set_int, gpu->compute_queues, gpu->queue_slots);
	if (gpu->oversubscribed.known && gpu->oversubscribed.value)
		field->style = STYLE_ERROR;
}

static void get_power(const void *item, struct column_field *field)
{
	struct opt_real watts = gpu_of(item)->power_watts;

	if (!is_left_to_card(item, field) && watts.known)
		column_set(field, watts.value, "%.0fW", watts.value);
}

static void get_temperature(const void *item, struct column_field *field)
{
	struct opt_real celsius = gpu_of(item)->temperature_celsius;

	if (!is_left_to_card(item, field) && celsius.known)
		column_set(field, celsius.value, "%.0fC", celsius.value);
}

static void get_scheduler(const void *item, struct column_field *field)
{
	static const char *const names[] = { NULL, "CPSCH", "MES", "none" };

	column_set_text(field, names[gpu_of(item)->scheduler]);
}

static void get_processes(const void *item, struct column_field *field)
{
	set_share(field, column_set_int, gpu_of(item)->processes, gpu_of(item)->process_slots);
}

static void get_gfx(const void *item, struct column_field *field)
{
	column_set_text(field, gpu_of(item)->gfx);
}

static void get_xccs(const void *item, struct column_field *field)
{
	column_set_int(field, gpu_of(item)->xccs);
}

static void get_cus(const void *item, struct column_field *field)
{
	column_set_int(field, gpu_of(item)->cus);
}

static const struct column columns[] = {
	{ "GPU", 3, 9, COLUMN_RIGHT | COLUMN_SEARCHED, get_index,
	  "A card, one partition of a card, or the range of its partitions" },
	{ "BUSY", 4, 8, COLUMN_NUMBER, get_busy, "The load of the whole card" },
	{ "VRAM", 10, 7, COLUMN_NUMBER, get_vram, "Memory in use, and in all" },
	{ "QUEUES", 6, 6, COLUMN_NUMBER, get_queues,
	  "Compute queues, and how many run without time slicing" },
	{ "POWER", 5, 4, COLUMN_NUMBER, get_power, "What the whole card draws" },
	{ "TEMP", 4, 3, COLUMN_NUMBER, get_temperature, "The card's temperature" },
	{ "NAME", 6, 2, COLUMN_SEARCHED | COLUMN_TREE, get_name, "The model" },
	{ "PCI", 12, 0, COLUMN_SEARCHED, get_pci, "The card's address" },
	{ "SCHED", 5, 5, COLUMN_SEARCHED, get_scheduler,
	  "The hardware scheduler: CPSCH, MES or none" },
	{ "PROCS", 5, 2, COLUMN_NUMBER, get_processes,
	  "Processes with queues, and how many run without time slicing" },
	{ "GFX", 6, 0, COLUMN_SEARCHED, get_gfx, "The instruction set" },
	{ "XCCS", 4, 1, COLUMN_NUMBER, get_xccs, "Compute dies" },
	{ "CUS", 3, 1, COLUMN_NUMBER, get_cus, "Compute units" },
};

const struct column_table gpu_columns = { columns, OVERVIEW_COLUMNS };
const struct column_table hardware_columns = { columns, ARRAY_SIZE(columns) };
