/*
 * Takes the history's lines to the disk on a worker, since a disk can hang. Lines that cannot be
 * written wait in memory and are tried again, so a disk that is full for a while loses nothing. All
 * these functions are for one thread.
 */
#ifndef EXPORT_HISTORY_LINE_QUEUE_H
#define EXPORT_HISTORY_LINE_QUEUE_H

#include <stddef.h>
#include <stdint.h>

struct line_queue_status {
	const char *failure; /* why lines cannot be written now, or NULL */
	size_t lost;	     /* lines that were dropped because too many waited */
};

struct line_queue *line_queue_new(const char *path, int days);
/* Waits a little for the disk, and frees the queue. */
void line_queue_close(struct line_queue *queue);

/* Takes over @line, which covers @duration_ms. */
void line_queue_add(struct line_queue *queue, char *line, int64_t duration_ms);
/*
 * Collects the worker's outcome, after waiting up to @timeout_ns for it, and gives it the lines
 * that are waiting. The status is valid until the next call.
 */
struct line_queue_status line_queue_advance(struct line_queue *queue, int64_t timeout_ns);

#endif
