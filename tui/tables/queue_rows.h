/*
 * The rows of a list of GPU queues: those of one process in the Process view, or all of them in the
 * Queues view.
 */
#ifndef TABLES_QUEUE_ROWS_H
#define TABLES_QUEUE_ROWS_H

#include "tables/history.h"
#include "widgets/list.h"

/*
 * The queue columns need this besides the queue: the GPUs, and the data and symbols of the
 * sparkline.
 */
struct queue_row_context {
	const struct snapshot *snapshot;
	const struct history *history;
	bool ascii;
};

struct queue_row {
	const struct queue_row_context *context;
	const struct process *process;
	const struct queue *queue;
};

/* To set it up, zero it and set list.table. */
struct queue_rows {
	struct list list;
	struct queue_row_context context;
	struct queue_row *items;
	size_t count;
};

/* Refills @rows and its list with the queues of @count processes. */
void queue_rows_fill(struct queue_rows *rows, struct queue_row_context context,
		     const struct process *processes, size_t count);
void queue_rows_release(struct queue_rows *rows);

/* Returns the selected row, or NULL if there is none. */
const struct queue_row *queue_rows_selected(const struct queue_rows *rows);

/* Returns a number that identifies @queue within @process from one snapshot to the next. */
uint32_t queue_rows_key(const struct process *process, const struct queue *queue);

#endif
