/* A list of queues, of one process or of all. */
#ifndef TABLES_QUEUE_ROWS_H
#define TABLES_QUEUE_ROWS_H

#include "tables/history.h"
#include "widgets/list.h"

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

/* Zero it, and set the list's table. */
struct queue_rows {
	struct list list;
	struct queue_row_context context;
	struct queue_row *items;
	size_t count;
};

void queue_rows_fill(struct queue_rows *rows, struct queue_row_context context,
		     const struct process *processes, size_t count);
void queue_rows_release(struct queue_rows *rows);

/* NULL if none is. */
const struct queue_row *queue_rows_selected(const struct queue_rows *rows);

uint32_t queue_rows_key(const struct process *process, const struct queue *queue);

#endif
