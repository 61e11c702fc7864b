#include "control/actions/hold_tracker.h"

#include <stdbool.h>

#include "qos/memory.h"

void timeline_init(struct timeline *timeline, struct spans *spans)
{
	*timeline =
		(struct timeline){ .spans = spans, .own = SPAN_RUNNING, .governed = SPAN_RUNNING };
	pthread_mutex_init(&timeline->lock, NULL);
}

void timeline_finish(struct timeline *timeline)
{
	pthread_mutex_destroy(&timeline->lock);
}

static enum span_state combine(enum span_state one, enum span_state other)
{
	if (one == SPAN_HELD || other == SPAN_HELD)
		return SPAN_HELD;
	return one == other ? one : SPAN_UNKNOWN;
}

static void update(struct timeline *timeline, bool is_late, int64_t now_ns)
{
	enum span_state state =
		combine(combine(timeline->own, timeline->governed), timeline->others);

	now_ns = MAX(now_ns, timeline->certain_ns);
	if (timeline->spans && state != timeline->recorded) {
		if (is_late && timeline->recorded != SPAN_UNKNOWN)
			spans_record(timeline->spans, timeline->certain_ns, SPAN_UNKNOWN);
		spans_record(timeline->spans, now_ns, state);
	}
	timeline->recorded = state;
	timeline->certain_ns = now_ns;
}

void timeline_set_own(struct timeline *timeline, enum span_state state, int64_t now_ns)
{
	pthread_mutex_lock(&timeline->lock);
	timeline->own = state;
	update(timeline, false, now_ns);
	pthread_mutex_unlock(&timeline->lock);
}

void timeline_set_governed(struct timeline *timeline, enum span_state state, int64_t now_ns)
{
	pthread_mutex_lock(&timeline->lock);
	timeline->governed = state;
	update(timeline, false, now_ns);
	pthread_mutex_unlock(&timeline->lock);
}

void timeline_see_others(struct timeline *timeline, enum span_state state, int64_t now_ns)
{
	pthread_mutex_lock(&timeline->lock);
	timeline->others = state;
	update(timeline, true, now_ns);
	pthread_mutex_unlock(&timeline->lock);
}
