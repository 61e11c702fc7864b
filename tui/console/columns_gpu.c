#include <inttypes.h>

#include "console/columns.h"
#include "qos/memory.h"

static const struct gpu *gpu_of(const void *item)
{
	return item;
}

static void set_share(struct field *field, void (*set)(struct field *field, struct opt_int value),
		      struct opt_int part, struct opt_int whole)
{
	struct field top = { .text = COLUMN_UNKNOWN }, bottom = top;

	set(&top, part);
	set(&bottom, whole);
	if (part.known || whole.known)
		column_set(field, top.order, "%s/%s", top.text, bottom.text);
}

static void get_index(const void *item, struct field *field)
{
	column_set_int(field, known_int(gpu_of(item)->index));
}

static void get_name(const void *item, struct field *field)
{
	column_set_text(field, gpu_of(item)->name);
}

static void get_pci(const void *item, struct field *field)
{
	column_set_text(field, gpu_of(item)->pci);
}

static void get_busy(const void *item, struct field *field)
{
	struct opt_int busy = gpu_of(item)->busy_percent;

	if (busy.known)
		column_set(field, (double)busy.value, "%" PRId64 "%%", busy.value);
}

static void get_vram(const void *item, struct field *field)
{
	set_share(field, column_set_bytes, gpu_of(item)->vram_used_bytes,
		  gpu_of(item)->vram_total_bytes);
}

static void get_queues(const void *item, struct field *field)
{
	const struct gpu *gpu = item;

	set_share(field, column_set_int, gpu->compute_queues, gpu->queue_slots);
	if (gpu->oversubscribed.known && gpu->oversubscribed.value)
		field->style = STYLE_ERROR;
}

static void get_power(const void *item, struct field *field)
{
	struct opt_real watts = gpu_of(item)->power_watts;

	if (watts.known)
		column_set(field, watts.value, "%.0fW", watts.value);
}

static void get_temperature(const void *item, struct field *field)
{
	struct opt_real celsius = gpu_of(item)->temperature_celsius;

	if (celsius.known)
		column_set(field, celsius.value, "%.0fC", celsius.value);
}

static const struct column columns[] = {
	{ "GPU", 3, 7, COLUMN_RIGHT, get_index, "A card, or one partition of a card" },
	{ "BUSY", 4, 6, COLUMN_NUMBER, get_busy, "The load of the whole card" },
	{ "VRAM", 10, 5, COLUMN_NUMBER, get_vram, "Memory in use, and in all" },
	{ "QUEUES", 6, 4, COLUMN_NUMBER, get_queues,
	  "Compute queues, and how many run without time slicing" },
	{ "POWER", 5, 3, COLUMN_NUMBER, get_power, "What the whole card draws" },
	{ "TEMP", 4, 2, COLUMN_NUMBER, get_temperature, "The card's temperature" },
	{ "NAME", 6, 1, 0, get_name, "The model" },
	{ "PCI", 12, 0, 0, get_pci, "The card's address" },
};

const struct column_table gpu_columns = { columns, ARRAY_SIZE(columns) };
