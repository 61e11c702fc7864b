/*
 * Works out when an offline job was held, on the node and on each GPU, and records that in the hold
 * history, by which latencies are split into "held" and "running". It combines three inputs. This
 * program's manual holds and its governor's are reported as they change. Other programs' holds are
 * seen only at each sample, so the time between two samples that differ is recorded as unknown. Any
 * thread may call these functions.
 */
#ifndef CONTROL_ACTIONS_HOLD_TRACKER_H
#define CONTROL_ACTIONS_HOLD_TRACKER_H

#include <pthread.h>

#include "latency/store/hold_history.h"

struct hold_tracker {
	pthread_mutex_t lock;
	struct hold_history *hold_history;
	struct offline_states manual, governed, others; /* the three inputs */
	struct offline_states recorded;			/* what they last added up to */
	size_t gpu_count;				/* the GPUs that have a history so far */
	int64_t certain_ns; /* the time of the last update; the history before it is final */
};

/* @hold_history may be NULL, and then nothing is recorded. */
void hold_tracker_init(struct hold_tracker *tracker, struct hold_history *hold_history);
void hold_tracker_finish(struct hold_tracker *tracker);

/* Each sets one input. The state is OFFLINE_UNKNOWN while a suspend or a resume is under way. */
void hold_tracker_set_manual(struct hold_tracker *tracker, const struct offline_states *states,
			     int64_t now_ns);
void hold_tracker_set_governed(struct hold_tracker *tracker, const struct offline_states *states,
			       int64_t now_ns);
/* A history is kept for each of the node's @gpu_count GPUs from then on. */
void hold_tracker_sample_others(struct hold_tracker *tracker, const struct offline_states *states,
				size_t gpu_count, int64_t now_ns);

#endif
