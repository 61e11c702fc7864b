#include "node/kfd/queue_progress.h"

static enum progress_state state_after(const struct queue_progress *progress,
				       struct queue_indices now)
{
	if (now.read != progress->base.read)
		return PROGRESS_MOVING;
	/* A read index that wraps can come round to where it was. */
	if (!now.has_backlog)
		return now.write != progress->base.write ? PROGRESS_MOVING : PROGRESS_EMPTY;
	return progress->base.has_backlog ? PROGRESS_STUCK : PROGRESS_MOVING;
}

void queue_progress_update(struct queue_progress *progress, struct queue_indices indices,
			   int64_t shortest_ns)
{
	/* A write index that falls belongs to a new queue at the same address. */
	if (!progress->has_sample || indices.write < progress->latest.write)
		*progress = (struct queue_progress){ .has_sample = true, .base = indices };
	progress->latest = indices;
	int64_t elapsed_ns = indices.time_ns - progress->base.time_ns;

	if (elapsed_ns <= 0 || elapsed_ns < shortest_ns)
		return;
	progress->state = state_after(progress, indices);
	if (progress->state == PROGRESS_MOVING) {
		progress->has_moved = true;
		progress->moved_ns = indices.time_ns;
	} else if (progress->state == PROGRESS_STUCK && progress->has_moved &&
		   indices.time_ns - progress->moved_ns < PROGRESS_STALL_NS) {
		progress->state = PROGRESS_MOVING;
	}
	progress->reads_per_s = (struct opt_real){ 0 };
	if (indices.read >= progress->base.read)
		progress->reads_per_s = known_real((double)(indices.read - progress->base.read) *
						   (double)NS_PER_S / (double)elapsed_ns);
	progress->base = indices;
}

void queue_progress_count(struct progress_tally *tally, enum progress_state state,
			  struct opt_bool in_runlist)
{
	tally->queues++;
	tally->on_runlist += in_runlist.known && in_runlist.value;
	tally->off_runlist += in_runlist.known && !in_runlist.value;
	tally->moving += state == PROGRESS_MOVING;
	tally->stuck += state == PROGRESS_STUCK;
	tally->unknown += state == PROGRESS_UNKNOWN;
}

enum process_state queue_progress_process_state(const struct progress_tally *tally)
{
	if (tally->queues && tally->off_runlist == tally->queues)
		return PROCESS_OFF_RUNLIST;
	if (tally->moving)
		return PROCESS_BUSY;
	if (tally->unknown)
		return PROCESS_UNKNOWN;
	/* Under MES, only a queue that has work can be known to be off the hardware. */
	if (tally->off_runlist && !tally->on_runlist && tally->stuck)
		return PROCESS_OFF_RUNLIST;
	return tally->stuck ? PROCESS_STALLED : PROCESS_IDLE;
}
