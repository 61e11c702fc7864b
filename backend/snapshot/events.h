/*
 * The queue of events: things that happened, such as a suspend or a failure, worded for the
 * operator. Any thread may add one. The sampler moves those that are waiting into the next
 * snapshot, through which they reach the screen, the log and the recording.
 */
#ifndef SNAPSHOT_EVENTS_H
#define SNAPSHOT_EVENTS_H

#include "qos/clock.h"
#include "qos/snapshot.h"

/* events_wake() calls @wake, which may be NULL, on its caller's thread. */
struct events *events_new(const struct clock *clock, void (*wake)(void *context), void *context);
void events_free(struct events *events);

/* Queues an event with the present time. @pid is 0 if the event is about no process. */
PRINTF_LIKE(5)
void events_add(struct events *events, enum event_level level, const char *kind, pid_t pid,
		const char *format, ...);

/*
 * Asks for a snapshot ahead of the next refresh. Call it for what the operator is waiting to see,
 * such as the outcome of a key.
 */
void events_wake(struct events *events);

/* Appends the waiting events to @draft, and empties the queue. */
void events_move_to(struct events *events, struct snapshot *draft);
/* Appends them, but leaves them queued. It copies under the lock, so it is meant for shutdown. */
void events_copy_to(struct events *events, struct snapshot *draft);

#endif
