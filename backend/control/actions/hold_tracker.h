/*
 * Works out when any job was held. Our own toggles are known as they happen, and others' only at
 * each look, so the time between two looks that differ is unknown. For any thread.
 */
#ifndef CONTROL_ACTIONS_HOLD_TRACKER_H
#define CONTROL_ACTIONS_HOLD_TRACKER_H

#include <pthread.h>

#include "latency/store/hold_history.h"

struct hold_tracker {
	pthread_mutex_t lock;
	struct hold_history *hold_history;
	enum offline_state own, governed, others, recorded;
	int64_t certain_ns; /* the record up to here stands */
};

/* @spans may be NULL. */
void hold_tracker_init(struct hold_tracker *tracker, struct hold_history *hold_history);
void hold_tracker_finish(struct hold_tracker *tracker);

/* OFFLINE_UNKNOWN while a toggle is under way. */
void hold_tracker_set_manual(struct hold_tracker *tracker, enum offline_state state,
			     int64_t now_ns);
void hold_tracker_set_governed(struct hold_tracker *tracker, enum offline_state state,
			       int64_t now_ns);
void hold_tracker_sample_others(struct hold_tracker *tracker, enum offline_state state,
				int64_t now_ns);

#endif
