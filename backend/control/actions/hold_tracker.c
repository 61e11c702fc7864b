#include "control/actions/hold_tracker.h"

#include <stdbool.h>

#include "qos/memory.h"

void hold_tracker_init(struct hold_tracker *tracker, struct hold_history *hold_history)
{
	*tracker = (struct hold_tracker){ .hold_history = hold_history,
					  .manual = OFFLINE_RUNNING,
					  .governed = OFFLINE_RUNNING };
	pthread_mutex_init(&tracker->lock, NULL);
}

void hold_tracker_finish(struct hold_tracker *tracker)
{
	pthread_mutex_destroy(&tracker->lock);
}

static enum offline_state combine_states(enum offline_state one, enum offline_state other)
{
	if (one == OFFLINE_HELD || other == OFFLINE_HELD)
		return OFFLINE_HELD;
	return one == other ? one : OFFLINE_UNKNOWN;
}

/* With @is_late, a change may have happened at any time since the last update. */
static void record_state(struct hold_tracker *tracker, bool is_late, int64_t now_ns)
{
	enum offline_state state =
		combine_states(combine_states(tracker->manual, tracker->governed), tracker->others);

	now_ns = MAX(now_ns, tracker->certain_ns);
	if (tracker->hold_history && state != tracker->recorded) {
		if (is_late && tracker->recorded != OFFLINE_UNKNOWN)
			hold_history_record(tracker->hold_history, tracker->certain_ns,
					    OFFLINE_UNKNOWN);
		hold_history_record(tracker->hold_history, now_ns, state);
	}
	tracker->recorded = state;
	tracker->certain_ns = now_ns;
}

void hold_tracker_set_manual(struct hold_tracker *tracker, enum offline_state state, int64_t now_ns)
{
	pthread_mutex_lock(&tracker->lock);
	tracker->manual = state;
	record_state(tracker, false, now_ns);
	pthread_mutex_unlock(&tracker->lock);
}

void hold_tracker_set_governed(struct hold_tracker *tracker, enum offline_state state,
			       int64_t now_ns)
{
	pthread_mutex_lock(&tracker->lock);
	tracker->governed = state;
	record_state(tracker, false, now_ns);
	pthread_mutex_unlock(&tracker->lock);
}

void hold_tracker_sample_others(struct hold_tracker *tracker, enum offline_state state,
				int64_t now_ns)
{
	pthread_mutex_lock(&tracker->lock);
	tracker->others = state;
	record_state(tracker, true, now_ns);
	pthread_mutex_unlock(&tracker->lock);
}
