/*
 * Remembers when offline work was held and when it was running, so that the service's latency can
 * be shown for each state apart. The hold tracker in control/ writes it, and each series
 * (series.h) looks up its samples in it. Any thread may call these functions.
 */
#ifndef LATENCY_STORE_HOLD_HISTORY_H
#define LATENCY_STORE_HOLD_HISTORY_H

#include <stdint.h>

#include "qos/gpu_set.h"

enum offline_state {
	OFFLINE_UNKNOWN, /* as while a toggle is under way */
	OFFLINE_RUNNING,
	OFFLINE_HELD
};

/* The state of the node as a whole, and of each GPU. On the other GPUs, offline work runs. */
struct offline_states {
	enum offline_state node;
	struct gpu_set held, unknown; /* a GPU that is in both counts as held */
};

/* Adds a job on @gpus that is in @state. One that is held outweighs all others. */
void offline_states_add(struct offline_states *states, enum offline_state state,
			struct gpu_set gpus);
enum offline_state offline_states_of_gpu(const struct offline_states *states, size_t index);

/* Returns the history of the node as a whole. */
struct hold_history *hold_history_new(void);
/* Accepts NULL. */
void hold_history_free(struct hold_history *history);
/* Returns the history of one GPU, which @node owns. @index is below LIMIT_GPUS. */
struct hold_history *hold_history_of_gpu(struct hold_history *node, size_t index);

/*
 * Records the state from @since_ns on, in place of what was recorded for later times. @since_ns
 * may lie in the past, because another program's hold is noticed only at the next refresh.
 */
void hold_history_record(struct hold_history *history, int64_t since_ns, enum offline_state state);

/* Returns the state that lasted from @start_ns to @end_ns, or OFFLINE_UNKNOWN if it changed. */
enum offline_state hold_history_state_during(struct hold_history *history, int64_t start_ns,
					     int64_t end_ns);
/* Returns such a state for the jobs on @gpus, or for the whole node if that set is empty. */
enum offline_state hold_history_state_on_gpus(struct hold_history *node, const struct gpu_set *gpus,
					      int64_t start_ns, int64_t end_ns);

#endif
