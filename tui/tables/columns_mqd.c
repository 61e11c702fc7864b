/*
 * The decoded fields of an MQD (memory queue descriptor), in which the GPU's firmware saves a
 * queue's state. Each item is a struct mqd. They are drawn as a grid (widgets/field_grid.h), so
 * they need no widths or priorities. tables/columns.h declares what this file exports.
 */
#include <inttypes.h>

#include "qos/memory.h"
#include "tables/columns.h"

static void set_dimensions(struct column_field *field, struct opt_int x, struct opt_int y,
			   struct opt_int z)
{
	if (x.known && y.known && z.known)
		column_set(field, (double)x.value, "%" PRId64 "x%" PRId64 "x%" PRId64, x.value,
			   y.value, z.value);
}

static const struct mqd *as_mqd(const void *item)
{
	return item;
}

static void get_layout(const void *item, struct column_field *field)
{
	column_set_text(field, as_mqd(item)->layout);
}

static void get_format(const void *item, struct column_field *field)
{
	column_set_text(field, as_mqd(item)->format);
}

static void get_address(const void *item, struct column_field *field)
{
	column_set_hex(field, as_mqd(item)->address);
}

static void get_active(const void *item, struct column_field *field)
{
	column_set_bool(field, as_mqd(item)->active);
}

static void get_vmid(const void *item, struct column_field *field)
{
	column_set_int(field, as_mqd(item)->vmid);
}

static void get_pipe_priority(const void *item, struct column_field *field)
{
	column_set_int(field, as_mqd(item)->pipe_priority);
}

static void get_queue_priority(const void *item, struct column_field *field)
{
	column_set_int(field, as_mqd(item)->queue_priority);
}

static void get_doorbell(const void *item, struct column_field *field)
{
	column_set_hex(field, as_mqd(item)->doorbell);
}

static void get_rptr(const void *item, struct column_field *field)
{
	column_set_int(field, as_mqd(item)->rptr);
}

static void get_wptr(const void *item, struct column_field *field)
{
	column_set_int(field, as_mqd(item)->wptr);
}

static void get_packets_read(const void *item, struct column_field *field)
{
	column_set_int(field, as_mqd(item)->packets_read);
}

static void get_save_area(const void *item, struct column_field *field)
{
	column_set_hex(field, as_mqd(item)->save_area);
}

static void get_save_size(const void *item, struct column_field *field)
{
	column_set_bytes(field, as_mqd(item)->save_area_bytes);
}

static void get_engine(const void *item, struct column_field *field)
{
	column_set_int(field, as_mqd(item)->sdma_engine);
}

static void get_slot(const void *item, struct column_field *field)
{
	column_set_int(field, as_mqd(item)->sdma_slot);
}

static void get_kernel(const void *item, struct column_field *field)
{
	column_set_hex(field, as_mqd(item)->kernel_address);
}

static void get_copies(const void *item, struct column_field *field)
{
	column_set_int(field, known_int(as_mqd(item)->copies));
}

void columns_mqd_grid(const void *item, struct column_field *field)
{
	const struct mqd *mqd = item;

	set_dimensions(field, mqd->grid_x, mqd->grid_y, mqd->grid_z);
}

static void get_workgroup(const void *item, struct column_field *field)
{
	const struct mqd *mqd = item;

	set_dimensions(field, mqd->workgroup_x, mqd->workgroup_y, mqd->workgroup_z);
}

void columns_mqd_cu_mask(const void *item, struct column_field *field)
{
	const struct mqd *mqd = item;

	if (mqd->cus.known)
		column_set(field, (double)mqd->cus.value, "%" PRId64 " CUs", mqd->cus.value);
	else if (mqd->cu_masked.known)
		column_set(field, (double)INT32_MAX, "all");
}

static void get_read_address(const void *item, struct column_field *field)
{
	column_set_hex(field, as_mqd(item)->read_address);
}

static void get_write_address(const void *item, struct column_field *field)
{
	column_set_hex(field, as_mqd(item)->write_address);
}

static void get_saved_waves(const void *item, struct column_field *field)
{
	column_set_bytes(field, as_mqd(item)->saved_wave_bytes);
}

static void get_error(const void *item, struct column_field *field)
{
	if (as_mqd(item)->error.value)
		column_set_hex(field, as_mqd(item)->error);
	field->style = STYLE_ERROR;
}

static const struct column columns[] = {
	{ .title = "layout", .get = get_layout, .help = "The descriptor's generation" },
	{ .title = "format", .get = get_format, .help = "The kind of packets in the ring" },
	{ .title = "address", .get = get_address, .help = "Where the descriptor is" },
	{ .title = "copies", .get = get_copies, .help = "One for each XCC" },
	{ .title = "active", .get = get_active, .help = "Mapped, which does not mean busy" },
	{ .title = "vmid", .get = get_vmid, .help = "The address space that it last ran in" },
	{ .title = "pipe priority", .get = get_pipe_priority, .help = "Among the pipes" },
	{ .title = "queue priority", .get = get_queue_priority, .help = "Within its pipe" },
	{ .title = "doorbell", .get = get_doorbell, .help = "The offset of its doorbell" },
	{ .title = "rptr", .get = get_rptr, .help = "The saved read pointer" },
	{ .title = "wptr", .get = get_wptr, .help = "The saved write pointer" },
	{ .title = "packets read", .get = get_packets_read, .help = "The saved read index" },
	{ .title = "read at", .get = get_read_address, .help = "Where the live read index is" },
	{ .title = "write at", .get = get_write_address, .help = "Where the live write index is" },
	{ .title = "CU mask",
	  .get = columns_mqd_cu_mask,
	  .help = "The compute units that it may use" },
	{ .title = "save area", .get = get_save_area, .help = "Where preempted waves are kept" },
	{ .title = "save size", .get = get_save_size, .help = "The size of that area" },
	{ .title = "saved waves",
	  .get = get_saved_waves,
	  .help = "What the last preemption put there" },
	{ .title = "error", .get = get_error, .help = "The hardware's error bits, if any are set" },
	{ .title = "engine", .get = get_engine, .help = "The SDMA engine" },
	{ .title = "slot", .get = get_slot, .help = "The slot in that engine" },
	{ .title = "grid", .get = columns_mqd_grid, .help = "Of the last dispatch that was saved" },
	{ .title = "workgroup", .get = get_workgroup, .help = "Of that dispatch" },
	{ .title = "kernel", .get = get_kernel, .help = "The code of that dispatch" },
};

const struct column_table mqd_columns = { .columns = columns, .count = ARRAY_SIZE(columns) };
