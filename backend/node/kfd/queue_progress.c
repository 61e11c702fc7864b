#include "node/kfd/queue_progress.h"

static enum motion_state state_after(const struct motion *motion, struct indices now)
{
	if (now.read != motion->base.read)
		return MOTION_MOVING;
	/* A read index that wraps can come round to where it was. */
	if (!now.has_backlog)
		return now.write != motion->base.write ? MOTION_MOVING : MOTION_EMPTY;
	return motion->base.has_backlog ? MOTION_STUCK : MOTION_MOVING;
}

void motion_observe(struct motion *motion, struct indices indices, int64_t shortest_ns)
{
	if (!motion->has_sample || indices.write < motion->latest.write)
		*motion = (struct motion){ .has_sample = true, .base = indices };
	motion->latest = indices;
	int64_t elapsed_ns = indices.time_ns - motion->base.time_ns;

	if (elapsed_ns <= 0 || elapsed_ns < shortest_ns)
		return;
	motion->state = state_after(motion, indices);
	if (motion->state == MOTION_MOVING) {
		motion->has_moved = true;
		motion->moved_ns = indices.time_ns;
	} else if (motion->state == MOTION_STUCK && motion->has_moved &&
		   indices.time_ns - motion->moved_ns < MOTION_STALL_NS) {
		motion->state = MOTION_MOVING;
	}
	motion->reads_per_s = (struct opt_real){ 0 };
	if (indices.read >= motion->base.read)
		motion->reads_per_s = known_real((double)(indices.read - motion->base.read) *
						 (double)NS_PER_S / (double)elapsed_ns);
	motion->base = indices;
}

void motion_count(struct motion_tally *tally, enum motion_state state, struct opt_bool in_runlist)
{
	tally->queues++;
	tally->on_runlist += in_runlist.known && in_runlist.value;
	tally->off_runlist += in_runlist.known && !in_runlist.value;
	tally->moving += state == MOTION_MOVING;
	tally->stuck += state == MOTION_STUCK;
	tally->unknown += state == MOTION_UNKNOWN;
}

enum process_state motion_judge(const struct motion_tally *tally)
{
	if (tally->queues && tally->off_runlist == tally->queues)
		return PROCESS_OFF_RUNLIST;
	if (tally->moving)
		return PROCESS_BUSY;
	if (tally->unknown)
		return PROCESS_UNKNOWN;
	/* Under MES it can be told only of the queues that have work. */
	if (tally->off_runlist && !tally->on_runlist && tally->stuck)
		return PROCESS_OFF_RUNLIST;
	return tally->stuck ? PROCESS_STALLED : PROCESS_IDLE;
}
