#include "snapshot/events.h"

#include <pthread.h>
#include <stdlib.h>

#include "qos/text.h"
#include "snapshot/schema.h"

/* The queue gets this long only if no snapshot is made for a long time, as after Ctrl-Z. */
#define MAX_WAITING_EVENTS 4096

struct events {
	const struct clock *clock;
	void (*wake)(void *context);
	void *context;

	/* The lock guards the members below. Nothing that can block runs under it. */
	pthread_mutex_t lock;
	struct arena arena;
	struct event *waiting;
	size_t count;
	size_t left_out; /* events that were dropped because the queue was full */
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
	arena_clear(&events->arena);
	pthread_mutex_destroy(&events->lock);
	free(events);
}

void events_add(struct events *events, enum event_level level, const char *kind, pid_t pid,
		const char *format, ...)
{
	va_list arguments;
	char text[1024];

	va_start(arguments, format);
	text_vformat(text, sizeof(text), format, arguments);
	va_end(arguments);

	pthread_mutex_lock(&events->lock);
	if (events->count < MAX_WAITING_EVENTS)
		*ARENA_PUSH(&events->arena, events->waiting, events->count) = (struct event){
			.time_ms = clock_wall_ms(events->clock),
			.level = level,
			.kind = arena_text(&events->arena, kind),
			.pid = { pid != 0, pid },
			.text = arena_text(&events->arena, text),
		};
	else
		events->left_out++;
	pthread_mutex_unlock(&events->lock);
}

void events_wake(struct events *events)
{
	if (events->wake)
		events->wake(events->context);
}

/* The caller holds the lock. */
static void append_to_draft(const struct events *events, struct snapshot *draft)
{
	for_each(event, events->waiting, events->count)
		schema_copy(&event_schema, draft->arena,
			    ARENA_PUSH(draft->arena, draft->events, draft->event_count), event);
	if (events->left_out)
		*ARENA_PUSH(draft->arena, draft->events, draft->event_count) = (struct event){
			.time_ms = draft->time_ms,
			.level = EVENT_WARNING,
			.kind = "events-lost",
			.text = arena_format(draft->arena, "%zu more events came too fast to keep",
					     events->left_out),
		};
}

void events_copy_to(struct events *events, struct snapshot *draft)
{
	pthread_mutex_lock(&events->lock);
	append_to_draft(events, draft);
	pthread_mutex_unlock(&events->lock);
}

void events_move_to(struct events *events, struct snapshot *draft)
{
	pthread_mutex_lock(&events->lock);
	append_to_draft(events, draft);
	arena_clear(&events->arena);
	events->waiting = NULL;
	events->count = events->left_out = 0;
	pthread_mutex_unlock(&events->lock);
}
