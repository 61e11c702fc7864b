#include "export/history/line_queue.h"

#include <stdlib.h>
#include <string.h>

#include "base/worker.h"
#include "export/history/day_files.h"
#include "qos/clock.h"
#include "qos/limits.h"
#include "qos/memory.h"

#define CLOSE_TIMEOUT_NS (2 * NS_PER_S)

struct queued_line {
	char *text;
	int64_t duration_ms;
};

struct line_list {
	struct queued_line *lines;
	size_t count, bytes;
};

/* The worker owns this while it runs, and the queue's thread at all other times. */
struct queue_worker_state {
	struct day_files files;
	struct line_list unwritten;
	struct error failure; /* of the last run; its status is STATUS_DONE if there was none */
};

struct line_queue {
	struct worker *worker;
	struct queue_worker_state *state;
	struct line_list waiting; /* for the worker to become idle */
	size_t bytes_at_worker;
	struct error failure;
	size_t lost;
};

static void append_line(struct line_list *list, struct queued_line line)
{
	*ARRAY_PUSH(list->lines, list->count) = line;
	list->bytes += strlen(line.text);
}

static void release_lines(struct line_list *list)
{
	for_each(line, list->lines, list->count)
		free(line->text);
	free(list->lines);
}

static void write_lines(void *context)
{
	struct queue_worker_state *state = context;
	struct line_list *list = &state->unwritten;
	size_t done = 0;

	state->failure = (struct error){ 0 };
	for_each(line, list->lines, list->count) {
		if (!day_files_append(&state->files, line->text, line->duration_ms,
				      &state->failure))
			break;
		list->bytes -= strlen(line->text);
		free(line->text);
		done++;
	}
	if (!done)
		return;
	list->count -= done;
	memmove(list->lines, list->lines + done, list->count * sizeof(*list->lines));
	day_files_sync(&state->files, &state->failure);
}

static void release_state(void *context)
{
	struct queue_worker_state *state = context;

	day_files_release(&state->files);
	release_lines(&state->unwritten);
	free(state);
}

struct line_queue *line_queue_new(const char *path, int days)
{
	struct line_queue *queue = memory_alloc(1, sizeof(*queue));

	queue->state = memory_alloc(1, sizeof(*queue->state));
	day_files_init(&queue->state->files, path, days);
	queue->worker = worker_new("history", write_lines, release_state, queue->state);
	return queue;
}

void line_queue_add(struct line_queue *queue, char *line, int64_t duration_ms)
{
	size_t bytes = queue->bytes_at_worker + queue->waiting.bytes + strlen(line);

	if (bytes <= LIMIT_HISTORY_WAITING_BYTES) {
		append_line(&queue->waiting, (struct queued_line){ line, duration_ms });
		return;
	}
	free(line);
	queue->lost++;
	if (!queue->failure.status)
		error_set(&queue->failure, STATUS_FAILED,
			  "the history's disk does not keep up; keep it on a local one");
}

struct line_queue_status line_queue_advance(struct line_queue *queue, int64_t timeout_ns)
{
	if (worker_wait(queue->worker, timeout_ns)) {
		struct line_list *unwritten = &queue->state->unwritten;

		queue->failure = queue->state->failure;
		for_each(line, queue->waiting.lines, queue->waiting.count)
			append_line(unwritten, *line);
		queue->waiting.count = queue->waiting.bytes = 0;
		queue->bytes_at_worker = unwritten->bytes;
		if (unwritten->count)
			worker_begin(queue->worker);
	}
	return (struct line_queue_status){ queue->failure.status ? queue->failure.text : NULL,
					   queue->lost };
}

void line_queue_close(struct line_queue *queue)
{
	line_queue_advance(queue, CLOSE_TIMEOUT_NS);
	worker_wait(queue->worker, CLOSE_TIMEOUT_NS);
	worker_abandon(queue->worker);
	release_lines(&queue->waiting);
	free(queue);
}
