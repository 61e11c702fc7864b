#include "control/activity/queue_poll.h"

#include <errno.h>
#include <stdlib.h>

#include "node/ring/ring.h"
#include "qos/memory.h"

/* A read index that has stood still for this long is checked against the ring. */
#define CHECK_RING_AFTER_NS (2 * NS_PER_MS)
#define REOPEN_NS NS_PER_S

struct polled_queue {
	struct watched_queue where;
	struct queue_work work;
	/* Only a process's first queue uses these. */
	struct job_memory memory;
	int open_errno;
	int64_t reopen_ns;
};

bool watched_queue_equal(const struct watched_queue *one, const struct watched_queue *other)
{
	return process_id_equal(one->process, other->process) &&
	       one->read_address == other->read_address &&
	       one->write_address == other->write_address && one->ring_base == other->ring_base &&
	       one->ring_bytes == other->ring_bytes && one->is_pm4 == other->is_pm4;
}

static int compare_places(const void *one, const void *other)
{
	const struct watched_queue *first = &((const struct polled_queue *)one)->where;
	const struct watched_queue *second = &((const struct polled_queue *)other)->where;

	return first->process.pid != second->process.pid
		       ? COMPARE(first->process.pid, second->process.pid)
		       : COMPARE(first->write_address, second->write_address);
}

void queue_poll_set(struct queue_poll *poll, const struct watched_queue *queues, size_t count)
{
	struct polled_queue *fresh = count ? memory_alloc(count, sizeof(*fresh)) : NULL;

	for_each(old, poll->queues, poll->count)
		job_memory_close(&old->memory);
	array_sort(poll->queues, poll->count, sizeof(*fresh), compare_places);
	for (size_t i = 0; i < count; i++) {
		fresh[i] = (struct polled_queue){ .where = queues[i], .memory.fd = -1 };
		const struct polled_queue *old = array_search(&fresh[i], poll->queues, poll->count,
							      sizeof(*fresh), compare_places);

		if (old && process_id_equal(old->where.process, queues[i].process))
			fresh[i].work = old->work;
	}
	free(poll->queues);
	poll->queues = fresh;
	poll->count = count;
}

static bool read_queue_indices(struct job_memory *memory, const struct polled_queue *queue,
			       struct ring_indices *reading, int64_t now_ns)
{
	const struct queue_work *work = &queue->work;
	const struct ring ring = { .read_address = (uint64_t)queue->where.read_address,
				   .write_address = (uint64_t)queue->where.write_address,
				   .base = (uint64_t)queue->where.ring_base,
				   .bytes = (uint64_t)queue->where.ring_bytes,
				   .is_pm4 = queue->where.is_pm4 };

	if (!ring_read_indices(memory, &ring, reading))
		return false;
	bool stands_still =
		work->has_reading && reading->read == work->latest.read &&
		reading->write == work->latest.write &&
		(!work->latest.has_backlog || now_ns - work->progress_ns >= CHECK_RING_AFTER_NS);

	if (reading->has_backlog && stands_still)
		reading->has_backlog = !ring_backlog_has_finished(memory, &ring, reading);
	return true;
}

static void open_memory(int root_fd, struct polled_queue *first, int64_t now_ns)
{
	first->reopen_ns = now_ns + REOPEN_NS;
	first->open_errno =
		job_memory_open(&first->memory, root_fd, first->where.process) ? ESRCH : errno;
}

static void poll_queue(struct polled_queue *first, struct polled_queue *queue,
		       struct queue_findings *findings, int64_t now_ns)
{
	struct ring_indices reading;

	errno = first->open_errno;
	if (first->memory.fd < 0 || !read_queue_indices(&first->memory, queue, &reading, now_ns)) {
		findings->unread_pid = queue->where.process.pid;
		findings->unread_errno = errno;
		queue->work = (struct queue_work){ 0 };
		if (errno == ESRCH)
			job_memory_close(&first->memory);
		return;
	}
	if (queue_work_update(&queue->work, reading, now_ns))
		findings->state = QUEUES_BUSY;
	else if (findings->state == QUEUES_UNKNOWN)
		findings->state = QUEUES_IDLE;
	if (queue->work.is_stuck)
		findings->stuck_pid = queue->where.process.pid;
}

struct queue_findings queue_poll_read(struct queue_poll *poll, int64_t now_ns)
{
	struct queue_findings findings = { 0 };
	struct polled_queue *first = NULL;

	for_each(queue, poll->queues, poll->count) {
		if (!first || first->where.process.pid != queue->where.process.pid)
			first = queue;
		if (first->memory.fd < 0 && now_ns >= first->reopen_ns)
			open_memory(poll->root_fd, first, now_ns);
		poll_queue(first, queue, &findings, now_ns);
	}
	return findings;
}
