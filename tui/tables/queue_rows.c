#include "tables/queue_rows.h"

#include <stdlib.h>

#include "qos/memory.h"

/* A capture without sysfs has no ids, but its order does not change. */
static uint32_t key_of(const struct process *process, const struct queue *queue)
{
	return queue->id.known ? (uint32_t)queue->id.value : ~(uint32_t)(queue - process->queues);
}

void queue_rows_fill(struct queue_rows *rows, const struct console *console,
		     const struct process *processes, size_t count)
{
	rows->count = 0;
	for_each(process, processes, count)
		for_each(queue, process->queues, process->queue_count)
			*ARRAY_PUSH(rows->items, rows->count) =
				(struct queue_row){ console, process, queue };
	list_clear(&rows->list);
	for_each(row, rows->items, rows->count) {
		struct process_id id = row->process->id;

		list_add(&rows->list, row,
			 (struct list_id){ id.pid * (INT64_C(1) << 32) +
						   key_of(row->process, row->queue),
					   id.start_time });
	}
	list_arrange(&rows->list);
}

void queue_rows_release(struct queue_rows *rows)
{
	list_release(&rows->list);
	free(rows->items);
}

const struct queue_row *queue_rows_selected(const struct queue_rows *rows)
{
	return list_selected(&rows->list) ? list_selected(&rows->list)->item : NULL;
}

void queue_rows_inspect(const struct queue_rows *rows, struct console *console)
{
	const struct queue_row *row = queue_rows_selected(rows);

	console->inspected = row->process->id;
	console->inspected_queue = key_of(row->process, row->queue);
	console_open_view(console, VIEW_MQD);
}

const struct queue *queue_rows_inspected(const struct console *console)
{
	const struct process_row *row = rows_find(&console->rows, console->inspected);

	if (row)
		for_each(queue, row->process->queues, row->process->queue_count)
			if (key_of(row->process, queue) == console->inspected_queue)
				return queue;
	return NULL;
}
