/* A list of queues, of one process or of all. */
#ifndef TABLES_QUEUE_ROWS_H
#define TABLES_QUEUE_ROWS_H

#include "console/console.h"

struct queue_row {
	const struct console *console;
	const struct process *process;
	const struct queue *queue;
};

/* Zero it, and set the list's table. */
struct queue_rows {
	struct list list;
	struct queue_row *items;
	size_t count;
};

void queue_rows_fill(struct queue_rows *rows, const struct console *console,
		     const struct process *processes, size_t count);
void queue_rows_release(struct queue_rows *rows);

/* NULL if none is. */
const struct queue_row *queue_rows_selected(const struct queue_rows *rows);
/* Opens the MQD of the selected one. */
void queue_rows_inspect(const struct queue_rows *rows, struct console *console);
/* The queue that was opened so; NULL once it has gone. */
const struct queue *queue_rows_inspected(const struct console *console);

#endif
