/*
 * Judges whether one compute queue has work, from readings of its two indices that are about a
 * millisecond apart. The process advances the write index as it submits packets, and the GPU the
 * read index as it finishes them. These are pure functions.
 */
#ifndef CONTROL_ACTIVITY_QUEUE_WORK_H
#define CONTROL_ACTIVITY_QUEUE_WORK_H

#include <stdbool.h>

#include "node/ring/ring.h"
#include "qos/clock.h"

#define QUEUE_POLL_NS NS_PER_MS
/* Short kernels can come and go between two readings, so a submission counts for this long. */
#define QUEUE_SUBMISSION_NS (2 * NS_PER_MS)
/*
 * A queue that finishes none of its packets for this long waits at a barrier or runs an endless
 * kernel. It then stops counting as work, or it would keep offline jobs suspended for ever.
 */
#define QUEUE_STUCK_NS (5 * NS_PER_S)
/* One that was stuck and has not emptied since is probably parked so after every request. */
#define QUEUE_STUCK_AGAIN_NS (250 * NS_PER_MS)

/* What all the watched queues of a service show together. */
enum queues_state {
	QUEUES_UNKNOWN,
	QUEUES_IDLE,
	QUEUES_BUSY,
};

/* A zeroed one has had no reading. */
struct queue_work {
	bool has_reading;
	struct ring_indices latest;
	int64_t submission_end_ns; /* until then the latest move of the write index counts */
	int64_t progress_ns;	   /* when it last finished a packet, or was last empty */
	bool is_stuck, was_stuck;
};

/* Adds a @reading, and returns whether the queue has work. */
bool queue_work_update(struct queue_work *work, struct ring_indices reading, int64_t now_ns);

#endif
