#include "snapshot/events.h"

#include <pthread.h>
#include <stdlib.h>

#include "qos/text.h"
#include "snapshot/schema.h"

/* The queue gets this long only if no snapshot is made for a long time, as after Ctrl-Z. */
#define MAX_WAITING_EVENTS 4096

struct event_queue {
	struct arena arena; /* holds the events and their texts */
	struct event *events;
	size_t count;
	size_t left_out; /* events that were dropped because the queue was full */
};

struct events {
	const struct clock *clock;
	void (*wake)(void *context);
	void *context;

	/* The lock guards the queue. The control thread takes it, so it is held only briefly. */
	pthread_mutex_t lock;
	struct event_queue queue;
};

struct events *events_new(const struct clock *clock, void (*wake)(void *context), void *context)
{
	struct events *events = memory_alloc(1, sizeof(*events));

	*events = (struct events){ .clock = clock, .wake = wake, .context = context };
	pthread_mutex_init(&events->lock, NULL);
	return events;
}

void events_free(struct events *events)
{
	arena_clear(&events->queue.arena);
	pthread_mutex_destroy(&events->lock);
	free(events);
}

void events_add(struct events *events, enum event_level level, const char *kind, pid_t pid,
		const char *format, ...)
{
	struct event_queue *queue = &events->queue;
	va_list arguments;
	char text[1024];

	va_start(arguments, format);
	text_vformat(text, sizeof(text), format, arguments);
	va_end(arguments);

	pthread_mutex_lock(&events->lock);
	if (queue->count < MAX_WAITING_EVENTS)
		*ARENA_PUSH(&queue->arena, queue->events, queue->count) = (struct event){
			.time_ms = clock_wall_ms(events->clock),
			.level = level,
			.kind = arena_text(&queue->arena, kind),
			.pid = { pid != 0, pid },
			.text = arena_text(&queue->arena, text),
		};
	else
		queue->left_out++;
	pthread_mutex_unlock(&events->lock);
}

void events_wake(struct events *events)
{
	if (events->wake)
		events->wake(events->context);
}

static void append_to_draft(const struct event_queue *queue, struct snapshot *draft)
{
	for_each(event, queue->events, queue->count)
		schema_copy(&event_schema, draft->arena,
			    ARENA_PUSH(draft->arena, draft->events, draft->event_count), event);
	if (queue->left_out)
		*ARENA_PUSH(draft->arena, draft->events, draft->event_count) = (struct event){
			.time_ms = draft->time_ms,
			.level = EVENT_WARNING,
			.kind = "events-lost",
			.text = arena_format(draft->arena, "%zu more events came too fast to keep",
					     queue->left_out),
		};
}

void events_copy_to(struct events *events, struct snapshot *draft)
{
	pthread_mutex_lock(&events->lock);
	append_to_draft(&events->queue, draft);
	pthread_mutex_unlock(&events->lock);
}

void events_move_to(struct events *events, struct snapshot *draft)
{
	/* The whole queue is taken out first, so that no thread waits while it is copied. */
	pthread_mutex_lock(&events->lock);
	struct event_queue taken = events->queue;

	events->queue = (struct event_queue){ 0 };
	pthread_mutex_unlock(&events->lock);
	append_to_draft(&taken, draft);
	arena_clear(&taken.arena);
}
