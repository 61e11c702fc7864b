#include "tools/inspect/situation.h"

#include "qos/memory.h"

/* Returns the queue that has had one packet of that type at its head longest, or NULL. */
static const struct queue *find_blocked_queue(const struct process *process, enum packet_type type,
					      int64_t still_ms)
{
	const struct queue *oldest = NULL;

	for_each(queue, process->queues, process->queue_count) {
		const struct queue_head *head = queue->head;

		if (!head || head->type != type || head->age_ms < still_ms)
			continue;
		/* A barrier that waits for another queue is only a consequence of that one's. */
		int order =
			!oldest ? 1
				: oldest->head->waits_for_queue.known - head->waits_for_queue.known;

		if (order > 0 || (!order && head->age_ms > oldest->head->age_ms))
			oldest = queue;
	}
	return oldest;
}

static enum situation decide_by_queues(struct inspected_process *inspected, int64_t still_ms)
{
	const struct process *process = &inspected->process;
	bool is_moving = inspected->has_moved && inspected->quiet_ms < still_ms;
	bool is_known = process->queue_count || process->state != PROCESS_UNKNOWN;
	bool has_backlog = inspected->has_waiting_copy;

	for_each(queue, process->queues, process->queue_count) {
		/* The read index can lag, so a new head is progress too. */
		is_moving |= queue->head && queue->head->age_ms < still_ms;
		if (queue->waiting_packets.known)
			continue;
		/* The packets of a PM4 queue are not read, but its indices still tell. */
		is_known &= queue->fill_percent.known;
		has_backlog |= queue->fill_percent.value > 0;
	}
	if ((inspected->blocked_queue = find_blocked_queue(process, PACKET_DISPATCH, still_ms)))
		return is_moving ? SITUATION_LONG_KERNEL : SITUATION_KERNEL;
	if (is_moving)
		return SITUATION_PROGRESSING;
	if (!is_known)
		return SITUATION_UNKNOWN;
	if ((inspected->blocked_queue = find_blocked_queue(process, PACKET_BARRIER, still_ms)))
		return SITUATION_BARRIER;
	inspected->blocked_queue = find_blocked_queue(process, PACKET_OTHER, still_ms);
	return inspected->blocked_queue || has_backlog ? SITUATION_WAITING : SITUATION_IDLE;
}

void situation_decide(struct inspected_process *inspected, int64_t still_ms, bool is_stopped)
{
	if (inspected->process.hold)
		inspected->situation = SITUATION_HELD;
	else if (inspected->process.state == PROCESS_OFF_RUNLIST)
		inspected->situation = SITUATION_EVICTED;
	else
		inspected->situation = decide_by_queues(inspected, still_ms);
	if (inspected->situation == SITUATION_IDLE && is_stopped)
		inspected->situation = SITUATION_STOPPED;
}
