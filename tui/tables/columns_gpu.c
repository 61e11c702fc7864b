/*
 * The columns of a GPU, for the main screen, the Hardware view and `snapshot`. Each item is a
 * struct gpu_row: a whole card, or one partition of a card. tables/columns.h declares what this
 * file exports.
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
	{ .title = "GPU",
	  .width = 3,
	  .priority = 9,
	  .flags = COLUMN_RIGHT | COLUMN_SEARCHED | COLUMN_GPUS,
	  .get = get_index,
	  .help = "A card, one partition of a card, or the range of its partitions" },
	{ .title = "BUSY",
	  .width = 4,
	  .priority = 8,
	  .flags = COLUMN_NUMBER,
	  .get = get_busy,
	  .help = "The load of the whole card" },
	{ .title = "VRAM",
	  .width = 10,
	  .priority = 7,
	  .flags = COLUMN_NUMBER,
	  .get = get_vram,
	  .help = "Memory in use, and in all" },
	{ .title = "QUEUES",
	  .width = 6,
	  .priority = 6,
	  .flags = COLUMN_NUMBER,
	  .get = get_queues,
	  .help = "Compute queues, and how many run without time slicing" },
	{ .title = "POWER",
	  .width = 5,
	  .priority = 4,
	  .flags = COLUMN_NUMBER,
	  .get = get_power,
	  .help = "What the whole card draws" },
	{ .title = "TEMP",
	  .width = 4,
	  .priority = 3,
	  .flags = COLUMN_NUMBER,
	  .get = get_temperature,
	  .help = "The card's temperature" },
	{ .title = "NAME",
	  .width = 6,
	  .priority = 2,
	  .flags = COLUMN_SEARCHED | COLUMN_TREE,
	  .get = get_name,
	  .help = "The model" },
	{ .title = "PCI",
	  .width = 12,
	  .priority = 0,
	  .flags = COLUMN_SEARCHED,
	  .get = get_pci,
	  .help = "The card's address" },
	{ .title = "SCHED",
	  .width = 5,
	  .priority = 5,
	  .flags = COLUMN_SEARCHED,
	  .get = get_scheduler,
	  .help = "The hardware scheduler: CPSCH, MES or none" },
	{ .title = "PROCS",
	  .width = 5,
	  .priority = 2,
	  .flags = COLUMN_NUMBER,
	  .get = get_processes,
	  .help = "Processes with queues, and how many run without time slicing" },
	{ .title = "GFX",
	  .width = 6,
	  .priority = 0,
	  .flags = COLUMN_SEARCHED,
	  .get = get_gfx,
	  .help = "The instruction set" },
	{ .title = "XCCS",
	  .width = 4,
	  .priority = 1,
	  .flags = COLUMN_NUMBER,
	  .get = get_xccs,
	  .help = "Compute dies" },
	{ .title = "CUS",
	  .width = 3,
	  .priority = 1,
	  .flags = COLUMN_NUMBER,
	  .get = get_cus,
	  .help = "Compute units" },
};

const struct column_table gpu_columns = { .columns = columns, .count = OVERVIEW_COLUMNS };
const struct column_table hardware_columns = { .columns = columns, .count = ARRAY_SIZE(columns) };
