#include "control/activity/queue_poll.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/procfs.h"
#include "qos/memory.h"

/* AMD's runtime keeps a queue's two indices within this many bytes, so one read gets both. */
#define NEARBY_BYTES 128
#define AQL_PACKET_BYTES 64
#define AQL_TYPE_INVALID 1
/* A read index that has stood still for this long is checked against the ring. */
#define CHECK_RING_AFTER_NS (2 * NS_PER_MS)
#define REOPEN_NS NS_PER_S

struct polled_queue {
	struct watched_queue where;
	struct queue_work work;
	/*
	 * Only a process's first queue uses these. The open /proc/PID/mem is tied to an address
	 * space, so a reused pid cannot lead to another process.
	 */
	int memory_fd, open_errno;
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
		files_close(&old->memory_fd);
	array_sort(poll->queues, poll->count, sizeof(*fresh), compare_places);
	for (size_t i = 0; i < count; i++) {
		fresh[i] = (struct polled_queue){ .where = queues[i], .memory_fd = -1 };
		const struct polled_queue *old = array_search(&fresh[i], poll->queues, poll->count,
							      sizeof(*fresh), compare_places);

		if (old && process_id_equal(old->where.process, queues[i].process))
			fresh[i].work = old->work;
	}
	free(poll->queues);
	poll->queues = fresh;
	poll->count = count;
}

/* The memory of a process that has exited or called exec reads as empty. */
static bool read_memory(int fd, int64_t address, void *bytes, size_t size)
{
	ssize_t length = pread(fd, bytes, size, address);

	if (length >= 0 && (size_t)length < size)
		errno = length ? EIO : ESRCH;
	return length == (ssize_t)size;
}

static bool read_indices(int fd, const struct watched_queue *queue, struct queue_reading *reading)
{
	int64_t start = MIN(queue->read_address, queue->write_address);
	int64_t distance = MAX(queue->read_address, queue->write_address) - start;
	char bytes[NEARBY_BYTES + sizeof(uint64_t)];

	if (distance > NEARBY_BYTES)
		return read_memory(fd, queue->read_address, &reading->read, sizeof(uint64_t)) &&
		       read_memory(fd, queue->write_address, &reading->write, sizeof(uint64_t));
	if (!read_memory(fd, start, bytes, (size_t)distance + sizeof(uint64_t)))
		return false;
	memcpy(&reading->read, bytes + (queue->read_address - start), sizeof(uint64_t));
	memcpy(&reading->write, bytes + (queue->write_address - start), sizeof(uint64_t));
	return true;
}

/*
 * Some GPUs write the read index only now and then, so it can trail an empty queue for good. They
 * do mark each packet that they have consumed as invalid, which the newest one then shows.
 */
static bool has_consumed_last_packet(int fd, const struct watched_queue *queue, uint64_t write)
{
	uint64_t slots = (uint64_t)queue->ring_bytes / AQL_PACKET_BYTES;
	uint8_t type;

	return queue->ring_base && slots &&
	       read_memory(fd, queue->ring_base + (int64_t)((write - 1) % slots * AQL_PACKET_BYTES),
			   &type, sizeof(type)) &&
	       type == AQL_TYPE_INVALID;
}

static bool has_backlog(int fd, const struct polled_queue *queue, struct queue_reading reading,
			int64_t now_ns)
{
	const struct queue_work *work = &queue->work;
	uint64_t ring_words = (uint64_t)queue->where.ring_bytes / sizeof(uint32_t);

	/* A PM4 read index wraps at the end of the ring, while the write index does not. */
	if (queue->where.is_pm4 && ring_words)
		return (reading.write - reading.read) % ring_words != 0;
	if (reading.read == reading.write)
		return false;
	bool stands_still =
		work->has_reading && reading.read == work->latest.read &&
		reading.write == work->latest.write &&
		(!work->latest.has_backlog || now_ns - work->progress_ns >= CHECK_RING_AFTER_NS);

	return !(stands_still && has_consumed_last_packet(fd, &queue->where, reading.write));
}

static void open_memory(int root_fd, struct polled_queue *first, int64_t now_ns)
{
	first->reopen_ns = now_ns + REOPEN_NS;
	first->memory_fd = files_open(root_fd, "proc/%d/mem", first->where.process.pid);
	first->open_errno = first->memory_fd < 0 && errno != ENOENT ? errno : ESRCH;
	if (first->memory_fd >= 0 && !procfs_is_same_process(root_fd, first->where.process))
		files_close(&first->memory_fd);
}

static void poll_queue(struct polled_queue *first, struct polled_queue *queue,
		       struct queue_findings *findings, int64_t now_ns)
{
	struct queue_reading reading;

	errno = first->open_errno;
	if (first->memory_fd < 0 || !read_indices(first->memory_fd, &queue->where, &reading)) {
		findings->unread_pid = queue->where.process.pid;
		findings->unread_errno = errno;
		queue->work = (struct queue_work){ 0 };
		if (errno == ESRCH)
			files_close(&first->memory_fd);
		return;
	}
	reading.has_backlog = has_backlog(first->memory_fd, queue, reading, now_ns);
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
		if (first->memory_fd < 0 && now_ns >= first->reopen_ns)
			open_memory(poll->root_fd, first, now_ns);
		poll_queue(first, queue, &findings, now_ns);
	}
	return findings;
}
