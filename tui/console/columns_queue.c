#include "console/columns.h"
#include "qos/memory.h"

static const struct queue *queue_of(const void *item)
{
	return ((const struct queue_row *)item)->queue;
}

static void get_id(const void *item, struct field *field)
{
	column_set_int(field, queue_of(item)->id);
}

static void get_ring(const void *item, struct field *field)
{
	column_set_hex(field, queue_of(item)->ring_base);
}

static void get_size(const void *item, struct field *field)
{
	column_set_bytes(field, queue_of(item)->ring_bytes);
}

static void get_read(const void *item, struct field *field)
{
	column_set_int(field, queue_of(item)->read_index);
}

static void get_write(const void *item, struct field *field)
{
	column_set_int(field, queue_of(item)->write_index);
}

static void get_rate(const void *item, struct field *field)
{
	if (queue_of(item)->type == QUEUE_SDMA)
		column_set_none(field);
	else
		column_set_count(field, queue_of(item)->packets_per_s);
}

static void get_backlog(const void *item, struct field *field)
{
	if (queue_of(item)->type == QUEUE_SDMA)
		column_set_none(field);
	else
		column_set_int(field, queue_of(item)->backlog_packets);
}

static void get_runlist(const void *item, struct field *field)
{
	column_set_bool(field, queue_of(item)->in_runlist);
}

static void get_gpu(const void *item, struct field *field)
{
	const struct queue_row *row = item;

	if (row->gpu)
		column_set_int(field, known_int(row->gpu->index));
}

static void get_type(const void *item, struct field *field)
{
	column_set_text(field, enum_word(&queue_type_names, queue_of(item)->type));
}

static const struct column columns[] = {
	{ "QUEUE", 5, 9, COLUMN_RIGHT | COLUMN_SEARCHED, get_id, "Its id within the process" },
	{ "GPU", 3, 7, COLUMN_RIGHT, get_gpu, "The GPU that it is on" },
	{ "TYPE", 7, 8, COLUMN_SEARCHED, get_type, "compute, or sdma for copies" },
	{ "RING", 14, 1, COLUMN_RIGHT | COLUMN_SEARCHED, get_ring,
	  "The address of its ring buffer" },
	{ "SIZE", 5, 0, COLUMN_NUMBER, get_size, "The size of the ring" },
	{ "READ", 7, 2, COLUMN_NUMBER, get_read, "The read index: packets, or bytes for SDMA" },
	{ "WRITE", 7, 2, COLUMN_NUMBER, get_write, "The write index, in the same unit" },
	{ "PKT/S", 5, 6, COLUMN_NUMBER, get_rate, "Packets that the GPU takes each second" },
	{ "BACKLOG", 7, 5, COLUMN_NUMBER, get_backlog, "Packets that wait" },
	{ "RUNLIST", 7, 4, 0, get_runlist, "Whether the scheduler may run it" },
};

const struct column_table queue_columns = { columns, ARRAY_SIZE(columns) };
