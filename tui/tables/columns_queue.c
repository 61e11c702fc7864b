/*
 * The columns of GPU queues, for the Queues view and the Process view. Each item is a struct
 * queue_row. Columns about packets or dispatches show "-" for an SDMA (copy) queue, which has
 * neither. tables/columns.h declares what this file exports.
 */
#include "qos/clock.h"
#include "qos/memory.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "tables/queue_rows.h"
#include "widgets/chart.h"

#define HISTORY_CELLS 8
/* This many columns at the start name the process, and the Process view leaves them out. */
#define PROCESS_COLUMNS 2
/* This many at the end are known only for a watched process, and the Queues view leaves them out.
 */
#define HEAD_COLUMNS 2

static const struct queue *as_queue(const void *item)
{
	return ((const struct queue_row *)item)->queue;
}

static void get_id(const void *item, struct column_field *field)
{
	column_set_int(field, as_queue(item)->id);
}

static void get_ring(const void *item, struct column_field *field)
{
	column_set_hex(field, as_queue(item)->ring_base);
}

static void get_size(const void *item, struct column_field *field)
{
	column_set_bytes(field, as_queue(item)->ring_bytes);
}

static void get_read(const void *item, struct column_field *field)
{
	column_set_int(field, as_queue(item)->read_index);
}

static void get_write(const void *item, struct column_field *field)
{
	column_set_int(field, as_queue(item)->write_index);
}

static void get_rate(const void *item, struct column_field *field)
{
	if (as_queue(item)->type == QUEUE_SDMA)
		column_set_none(field);
	else
		column_set_count(field, as_queue(item)->packets_per_s);
}

static void get_backlog(const void *item, struct column_field *field)
{
	if (as_queue(item)->type == QUEUE_SDMA)
		column_set_none(field);
	else
		column_set_int(field, as_queue(item)->backlog_packets);
}

static void get_runlist(const void *item, struct column_field *field)
{
	column_set_bool(field, as_queue(item)->in_runlist);
	field->style = as_queue(item)->in_runlist.value ? STYLE_PLAIN : STYLE_WARNING;
	if (((const struct queue_row *)item)->process->hold) {
		column_set_text(field, "held");
		field->style = STYLE_HELD;
	}
}

static void get_gpu(const void *item, struct column_field *field)
{
	const struct queue_row *row = item;
	const struct gpu *gpu = snapshot_gpu(row->context->snapshot, row->queue->gpu_id);

	if (gpu)
		column_set_int(field, known_int(gpu->index));
}

static void get_type(const void *item, struct column_field *field)
{
	column_set_text(field, enum_word(&queue_type_names, as_queue(item)->type));
}

static void get_pid(const void *item, struct column_field *field)
{
	column_set_int(field, known_int(((const struct queue_row *)item)->process->id.pid));
}

static void get_name(const void *item, struct column_field *field)
{
	const struct process *process = ((const struct queue_row *)item)->process;

	column_set_text(field, process->name);
	field->style = process->role ? columns_role_style(process->role) : STYLE_PLAIN;
	field->alias = process->command;
}

/* Rings are large, so a little waiting work is shown as "<1%" and not rounded to zero. */
static void get_fill(const void *item, struct column_field *field)
{
	struct opt_real fill = as_queue(item)->fill_percent;

	if (fill.known && fill.value > 0 && fill.value < 1)
		column_set(field, fill.value, "<1%%");
	else if (fill.known)
		column_set(field, fill.value, "%.0f%%", fill.value);
	field->style = fill.value >= 100 ? STYLE_WARNING : STYLE_PLAIN;
}

static void get_history(const void *item, struct column_field *field)
{
	const struct queue_row *row = item;
	const struct history *history = row->context->history;
	const struct history_series *series = history_queue(history, row->process, row->queue);
	double values[HISTORY_CELLS];

	if (row->queue->type == QUEUE_SDMA)
		column_set_none(field);
	if (!series)
		return;
	for (int age = 0; age < HISTORY_CELLS; age++)
		values[age] = history_value(history, series, age);
	column_set(field, row->queue->packets_per_s.value, "%s", "");
	chart_format_sparkline(field->text, sizeof(field->text), theme_symbols(row->context->ascii),
			       values, HISTORY_CELLS);
	field->style = STYLE_ACCENT;
}

/*
 * Returns a compute queue's MQD, or NULL if it is unknown. For a copy queue, it sets the field to
 * "-" and returns NULL.
 */
static const struct mqd *find_compute_mqd(const void *item, struct column_field *field)
{
	if (as_queue(item)->type != QUEUE_SDMA)
		return as_queue(item)->mqd;
	column_set_none(field);
	return NULL;
}

static void get_priority(const void *item, struct column_field *field)
{
	const struct mqd *mqd = find_compute_mqd(item, field);

	if (mqd)
		column_set_int(field, mqd->queue_priority);
}

static void get_doorbell(const void *item, struct column_field *field)
{
	if (as_queue(item)->mqd)
		column_set_hex(field, as_queue(item)->mqd->doorbell);
}

static void get_cu_mask(const void *item, struct column_field *field)
{
	const struct mqd *mqd = find_compute_mqd(item, field);

	if (mqd)
		columns_mqd_cu_mask(mqd, field);
}

static void get_save_area(const void *item, struct column_field *field)
{
	const struct mqd *mqd = find_compute_mqd(item, field);

	if (mqd)
		column_set_hex(field, mqd->save_area);
}

static void get_dispatch(const void *item, struct column_field *field)
{
	const struct mqd *mqd = find_compute_mqd(item, field);

	if (mqd && mqd->layout && !mqd->grid_x.known)
		column_set_none(field);
	else if (mqd)
		columns_mqd_grid(mqd, field);
}

/* Returns the queue's head. If it is known to have none, this sets the field to "-". */
static const struct queue_head *find_head(const void *item, struct column_field *field)
{
	const struct queue *queue = as_queue(item);

	if (!queue->head && (queue->waiting_packets.known || queue->type == QUEUE_SDMA))
		column_set_none(field);
	return queue->head;
}

static void get_head_age(const void *item, struct column_field *field)
{
	const struct queue_head *head = find_head(item, field);

	if (head)
		column_set(field, (double)head->age_ms, "%s",
			   head->age_ms < MS_PER_S ? "<1s" : format_age(head->age_ms).text);
}

static void get_head(const void *item, struct column_field *field)
{
	const struct queue_head *head = find_head(item, field);

	if (head && head->type == PACKET_BARRIER) {
		column_set(field, 0, "waits for %s", format_or_unknown(head->waits_for));
		field->style = STYLE_WARNING;
	} else if (head && head->type == PACKET_DISPATCH) {
		column_set_text(field, head->kernel ? head->kernel : "a kernel");
	} else if (head) {
		column_set_text(field, "another packet");
	}
}

static const struct column columns[] = {
	{ .title = "PID",
	  .width = 5,
	  .priority = 19,
	  .flags = COLUMN_RIGHT | COLUMN_SEARCHED,
	  .get = get_pid,
	  .help = "The process" },
	{ .title = "NAME",
	  .width = 7,
	  .priority = 12,
	  .flags = COLUMN_ELASTIC | COLUMN_SEARCHED,
	  .get = get_name,
	  .help = "Its name" },
	{ .title = "QUEUE",
	  .width = 5,
	  .priority = 18,
	  .flags = COLUMN_RIGHT | COLUMN_SEARCHED,
	  .get = get_id,
	  .help = "The queue's id within the process" },
	{ .title = "GPU",
	  .width = 3,
	  .priority = 16,
	  .flags = COLUMN_RIGHT | COLUMN_GPUS,
	  .get = get_gpu,
	  .help = "The GPU that it is on" },
	{ .title = "TYPE",
	  .width = 7,
	  .priority = 17,
	  .flags = COLUMN_SEARCHED,
	  .get = get_type,
	  .help = "compute, or sdma for copies" },
	{ .title = "SIZE",
	  .width = 5,
	  .priority = 9,
	  .flags = COLUMN_NUMBER,
	  .get = get_size,
	  .help = "The size of the ring" },
	{ .title = "FILL",
	  .width = 4,
	  .priority = 10,
	  .flags = COLUMN_NUMBER,
	  .get = get_fill,
	  .help = "How much of the ring holds waiting work" },
	{ .title = "READ",
	  .width = 7,
	  .priority = 8,
	  .flags = COLUMN_NUMBER,
	  .get = get_read,
	  .help = "The read index: packets, or bytes for SDMA" },
	{ .title = "WRITE",
	  .width = 7,
	  .priority = 7,
	  .flags = COLUMN_NUMBER,
	  .get = get_write,
	  .help = "The write index, in the same unit" },
	{ .title = "PKT/S",
	  .width = 5,
	  .priority = 15,
	  .flags = COLUMN_NUMBER,
	  .get = get_rate,
	  .help = "Packets that the GPU takes each second" },
	{ .title = "HISTORY",
	  .width = HISTORY_CELLS,
	  .priority = 11,
	  .flags = COLUMN_AMOUNT,
	  .get = get_history,
	  .help = "That rate lately, on a scale of its own" },
	{ .title = "BACKLOG",
	  .width = 7,
	  .priority = 14,
	  .flags = COLUMN_NUMBER,
	  .get = get_backlog,
	  .help = "Packets that wait" },
	{ .title = "RUNLIST",
	  .width = 7,
	  .priority = 13,
	  .flags = 0,
	  .get = get_runlist,
	  .help = "Whether the scheduler may run it" },
	{ .title = "PRIO",
	  .width = 4,
	  .priority = 6,
	  .flags = COLUMN_NUMBER,
	  .get = get_priority,
	  .help = "Its priority, 0 to 15; 7 is normal" },
	{ .title = "MASK",
	  .width = 4,
	  .priority = 5,
	  .flags = COLUMN_NUMBER,
	  .get = get_cu_mask,
	  .help = "The compute units that it may use" },
	{ .title = "DOORBELL",
	  .width = 8,
	  .priority = 3,
	  .flags = COLUMN_RIGHT | COLUMN_SEARCHED,
	  .get = get_doorbell,
	  .help = "The offset of its doorbell" },
	{ .title = "DISPATCH",
	  .width = 10,
	  .priority = 4,
	  .flags = COLUMN_NUMBER,
	  .get = get_dispatch,
	  .help = "The grid of the last dispatch that the firmware saved" },
	{ .title = "SAVE AREA",
	  .width = 14,
	  .priority = 0,
	  .flags = COLUMN_RIGHT | COLUMN_SEARCHED,
	  .get = get_save_area,
	  .help = "Where its preempted waves are kept" },
	{ .title = "RING",
	  .width = 14,
	  .priority = 1,
	  .flags = COLUMN_RIGHT | COLUMN_SEARCHED,
	  .get = get_ring,
	  .help = "The address of its ring buffer" },
	{ .title = "FOR",
	  .width = 3,
	  .priority = 16,
	  .flags = COLUMN_NUMBER,
	  .get = get_head_age,
	  .help = "How long the packet at its head has been seen there" },
	{ .title = "HEAD",
	  .width = 30,
	  .priority = 17,
	  .flags = COLUMN_ELASTIC | COLUMN_SEARCHED,
	  .get = get_head,
	  .help = "Its oldest unfinished packet: a kernel, or a barrier and what that waits for" },
};

const struct column_table all_queue_columns = { .columns = columns,
						.count = ARRAY_SIZE(columns) - HEAD_COLUMNS };
const struct column_table head_columns = { .columns = columns + ARRAY_SIZE(columns) - HEAD_COLUMNS,
					   .count = HEAD_COLUMNS };
const struct column_table queue_columns = { .columns = columns + PROCESS_COLUMNS,
					    .count = ARRAY_SIZE(columns) - PROCESS_COLUMNS };
