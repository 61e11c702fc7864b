#include "control/activity/queue_work.h"

bool queue_work_update(struct queue_work *work, struct ring_indices reading, int64_t now_ns)
{
	if (work->has_reading && reading.write != work->latest.write)
		work->submission_end_ns = now_ns + QUEUE_SUBMISSION_NS;
	if (!work->has_reading || !work->latest.has_backlog || reading.read != work->latest.read)
		work->progress_ns = now_ns;
	work->has_reading = true;
	work->latest = reading;

	int64_t patience_ns = work->was_stuck ? QUEUE_STUCK_AGAIN_NS : QUEUE_STUCK_NS;

	work->is_stuck = reading.has_backlog && now_ns - work->progress_ns >= patience_ns;
	work->was_stuck = reading.has_backlog && (work->was_stuck || work->is_stuck);
	return (reading.has_backlog && !work->is_stuck) || now_ns < work->submission_end_ns;
}
