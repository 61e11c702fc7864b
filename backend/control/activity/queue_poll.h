/*
 * Reads the indices of a list of compute queues from /proc/PID/mem, once for each call, and sums up
 * what they show. A read waits for the process's memory lock, for any time, so only the thread of
 * queue_watcher.h calls this.
 */
#ifndef CONTROL_ACTIVITY_QUEUE_POLL_H
#define CONTROL_ACTIVITY_QUEUE_POLL_H

#include <stddef.h>

#include "control/activity/queue_work.h"
#include "qos/process_id.h"

/* Where one queue lies in its process's memory. */
struct watched_queue {
	struct process_id process;
	int64_t read_address, write_address;
	int64_t ring_base, ring_bytes; /* 0 if unknown */
	bool is_pm4;
};

bool watched_queue_equal(const struct watched_queue *one, const struct watched_queue *other);

struct queue_findings {
	enum queues_state state; /* unknown if no queue could be read */
	pid_t stuck_pid;	 /* a process with a queue that is stuck, or 0 */
	pid_t unread_pid;	 /* a process with a queue that could not be read, or 0 */
	int unread_errno;
};

/* The user sets `root_fd`, which stays the user's, and zeroes the rest. */
struct queue_poll {
	int root_fd;
	struct polled_queue *queues;
	size_t count;
};

/*
 * Replaces the list, in which the queues of one process must be adjacent. A queue that stays keeps
 * its history. An empty list frees everything.
 */
void queue_poll_set(struct queue_poll *poll, const struct watched_queue *queues, size_t count);
struct queue_findings queue_poll_read(struct queue_poll *poll, int64_t now_ns);

#endif
