/*
 * The columns of a GPU, for the main screen, the Hardware view and `snapshot`. Each item is a
 * struct gpu_row: a whole card, or one partition of a card.
 */
#include <inttypes.h>

#include "qos/memory.h"
#include "tables/columns.h"
#include "tables/format.h"

/* The main screen and `snapshot` show only this many columns, from the start of the table. */
#define OVERVIEW_COLUMNS 8

static const struct gpu *as_gpu(const void *item)
{
	return &((const struct gpu_row *)item)->gpu;
}

/*
 * A value of the whole card appears only in the card's row. In a partition's row this blanks the
 * field and returns true.
 */
static bool blank_if_partition(const void *item, struct column_field *field)
{
	if (((const struct gpu_row *)item)->is_partition)
		column_set_text(field, "");
	return field->known;
}

/* Sets the field to "part/whole", with each number formatted by @set. */
static void set_used_of_total(struct column_field *field,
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
	column_set(field, as_gpu(item)->index, "%s", format_gpu_range(item).text);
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
	if (!blank_if_partition(item, field))
		column_set_text(field, as_gpu(item)->pci);
}

static void get_busy(const void *item, struct column_field *field)
{
	struct opt_int busy = as_gpu(item)->busy_percent;

	if (!blank_if_partition(item, field) && busy.known)
		column_set(field, (double)busy.value, "%" PRId64 "%%", busy.value);
}

static void get_vram(const void *item, struct column_field *field)
{
	set_used_of_total(field, column_set_bytes, as_gpu(item)->vram_used_bytes,
			  as_gpu(item)->vram_total_bytes);
}

static void get_queues(const void *item, struct column_field *field)
{
	const struct gpu *gpu = as_gpu(item);

	set_used_of_total(field, column_set_int, gpu->compute_queues, gpu->queue_slots);
	if (gpu->oversubscribed.known && gpu->oversubscribed.value)
		field->style = STYLE_ERROR;
}

static void get_power(const void *item, struct column_field *field)
{
	struct opt_real watts = as_gpu(item)->power_watts;

	if (!blank_if_partition(item, field) && watts.known)
		column_set(field, watts.value, "%.0fW", watts.value);
}

static void get_temperature(const void *item, struct column_field *field)
{
	struct opt_real celsius = as_gpu(item)->temperature_celsius;

	if (!blank_if_partition(item, field) && celsius.known)
		column_set(field, celsius.value, "%.0fC", celsius.value);
}

static void get_scheduler(const void *item, struct column_field *field)
{
	static const char *const names[] = { NULL, "CPSCH", "MES", "none" };

	column_set_text(field, names[as_gpu(item)->scheduler]);
}

static void get_processes(const void *item, struct column_field *field)
{
	set_used_of_total(field, column_set_int, as_gpu(item)->processes,
			  as_gpu(item)->process_slots);
}

static void get_gfx(const void *item, struct column_field *field)
{
	column_set_text(field, as_gpu(item)->gfx);
}

static void get_xccs(const void *item, struct column_field *field)
{
	column_set_int(field, as_gpu(item)->xccs);
}

static void get_cus(const void *item, struct column_field *field)
{
	column_set_int(field, as_gpu(item)->cus);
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
