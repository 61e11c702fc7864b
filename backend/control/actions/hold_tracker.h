/*
 * Works out when any job was held. Our own toggles are known as they happen, and others' only at
 * each look, so the time between two looks that differ is unknown. For any thread.
 */
#ifndef CONTROL_ACTIONS_HOLD_TRACKER_H
#define CONTROL_ACTIONS_HOLD_TRACKER_H

#include <pthread.h>

#include "latency/store/hold_history.h"

struct timeline {
	pthread_mutex_t lock;
	struct spans *spans;
	enum span_state own, governed, others, recorded;
	int64_t certain_ns; /* the record up to here stands */
};

/* @spans may be NULL. */
void timeline_init(struct timeline *timeline, struct spans *spans);
void timeline_finish(struct timeline *timeline);

/* SPAN_UNKNOWN while a toggle is under way. */
void timeline_set_own(struct timeline *timeline, enum span_state state, int64_t now_ns);
void timeline_set_governed(struct timeline *timeline, enum span_state state, int64_t now_ns);
void timeline_see_others(struct timeline *timeline, enum span_state state, int64_t now_ns);

#endif
