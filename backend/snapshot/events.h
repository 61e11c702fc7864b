/* Things that happened, kept until the next snapshot takes them. Any thread may add. */
#ifndef SNAPSHOT_EVENTS_H
#define SNAPSHOT_EVENTS_H

#include "qos/clock.h"
#include "qos/snapshot.h"

/* @wake asks for a snapshot ahead of the next refresh. */
struct events *events_new(const struct clock *clock, void (*wake)(void *context), void *context);
void events_free(struct events *events);

/* @pid is 0 if the event is about no process. */
PRINTF_LIKE(5)
void events_add(struct events *events, enum event_level level, const char *kind, pid_t pid,
		const char *format, ...);

/* For what the operator is waiting to see, such as the outcome of a key. */
void events_wake(struct events *events);

void events_move_to(struct events *events, struct snapshot *draft);

#endif
