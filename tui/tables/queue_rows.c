#include "tables/queue_rows.h"

#include <stdlib.h>

#include "qos/memory.h"

/* A capture without sysfs has no queue ids. Its order never changes, so the position serves. */
uint32_t queue_rows_key(const struct process *process, const struct queue *queue)
{
	return queue->id.known ? (uint32_t)queue->id.value : ~(uint32_t)(queue - process->queues);
}

void queue_rows_fill(struct queue_rows *rows, struct queue_row_context context,
		     const struct process *processes, size_t count)
{
	rows->context = context;
	rows->count = 0;
	for_each(process, processes, count)
		for_each(queue, process->queues, process->queue_count)
			*ARRAY_PUSH(rows->items, rows->count) = (struct queue_row){
				.context = &rows->context, .process = process, .queue = queue
			};
	list_clear(&rows->list);
	for_each(row, rows->items, rows->count) {
		struct process_id id = row->process->id;

		list_add(&rows->list, row,
			 (struct list_id){ .major = id.pid * (INT64_C(1) << 32) +
						    queue_rows_key(row->process, row->queue),
					   .minor = id.start_time });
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
