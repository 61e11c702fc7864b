#include "control/actions/hold_tracker.h"

#include <stdbool.h>

#include "qos/memory.h"

void hold_tracker_init(struct hold_tracker *tracker, struct hold_history *hold_history)
{
	*tracker = (struct hold_tracker){ .hold_history = hold_history,
					  .manual.node = OFFLINE_RUNNING,
					  .governed.node = OFFLINE_RUNNING };
	pthread_mutex_init(&tracker->lock, NULL);
}

void hold_tracker_finish(struct hold_tracker *tracker)
{
	pthread_mutex_destroy(&tracker->lock);
}

static void add_input(struct offline_states *total, const struct offline_states *input)
{
	offline_states_add(total, input->node, (struct gpu_set){ 0 });
	gpu_set_add_all(&total->held, input->held);
	gpu_set_add_all(&total->unknown, input->unknown);
}

/* The change from @before to @state happened at some time from @earliest_ns to @now_ns. */
static void record_change(struct hold_history *history, enum offline_state before,
			  enum offline_state state, int64_t earliest_ns, int64_t now_ns)
{
	if (state == before)
		return;
	if (earliest_ns < now_ns && before != OFFLINE_UNKNOWN)
		hold_history_record(history, earliest_ns, OFFLINE_UNKNOWN);
	hold_history_record(history, now_ns, state);
}

/* With @is_late, a change may have happened at any time since the last update. */
static void record_state(struct hold_tracker *tracker, bool is_late, int64_t now_ns)
{
	struct offline_states states = tracker->manual;
	struct hold_history *history = tracker->hold_history;

	add_input(&states, &tracker->governed);
	add_input(&states, &tracker->others);
	now_ns = MAX(now_ns, tracker->certain_ns);
	int64_t earliest_ns = is_late ? tracker->certain_ns : now_ns;

	if (history)
		record_change(history, tracker->recorded.node, states.node, earliest_ns, now_ns);
	for (size_t i = 0; history && i < tracker->gpu_count; i++)
		record_change(hold_history_of_gpu(history, i),
			      offline_states_of_gpu(&tracker->recorded, i),
			      offline_states_of_gpu(&states, i), earliest_ns, now_ns);
	tracker->recorded = states;
	tracker->certain_ns = now_ns;
}

void hold_tracker_set_manual(struct hold_tracker *tracker, const struct offline_states *states,
			     int64_t now_ns)
{
	pthread_mutex_lock(&tracker->lock);
	tracker->manual = *states;
	record_state(tracker, false, now_ns);
	pthread_mutex_unlock(&tracker->lock);
}

void hold_tracker_set_governed(struct hold_tracker *tracker, const struct offline_states *states,
			       int64_t now_ns)
{
	pthread_mutex_lock(&tracker->lock);
	tracker->governed = *states;
	record_state(tracker, false, now_ns);
	pthread_mutex_unlock(&tracker->lock);
}

void hold_tracker_sample_others(struct hold_tracker *tracker, const struct offline_states *states,
				size_t gpu_count, int64_t now_ns)
{
	pthread_mutex_lock(&tracker->lock);
	tracker->others = *states;
	record_state(tracker, true, now_ns);
	for (; tracker->hold_history && tracker->gpu_count < MIN(gpu_count, LIMIT_GPUS);
	     tracker->gpu_count++)
		hold_history_record(hold_history_of_gpu(tracker->hold_history, tracker->gpu_count),
				    tracker->certain_ns,
				    offline_states_of_gpu(&tracker->recorded, tracker->gpu_count));
	pthread_mutex_unlock(&tracker->lock);
}
