/*
 * A thread that polls the compute queues of one service about once a millisecond (queue_poll.h),
 * and tells an event loop when they turn busy or idle. Each service has a watcher of its own, so a
 * read that blocks delays no other service, and never the loop.
 *
 * The loop's thread calls these functions, and none of them waits for a read.
 */
#ifndef CONTROL_ACTIVITY_QUEUE_WATCHER_H
#define CONTROL_ACTIVITY_QUEUE_WATCHER_H

#include "base/loop.h"
#include "control/activity/queue_poll.h"

struct queue_watcher_report {
	struct queue_findings findings;
	bool has_polled;    /* the findings are of a poll, and not merely zeroed */
	int64_t reading_ns; /* how long the poll that is under way has taken, or 0 */
};

/*
 * Starts a watcher with no queues, which reads the /proc below @root_fd. @loop calls @changed when
 * the findings have changed. It returns NULL and sets errno if there are no descriptors left.
 */
struct queue_watcher *queue_watcher_new(struct loop *loop, int root_fd, loop_handler *changed,
					void *context);
/* Accepts NULL. A thread that is blocked in a read is left behind, and ends when the read does. */
void queue_watcher_free(struct queue_watcher *watcher);

/* Sets the queues, as queue_poll_set() does. It costs next to nothing if they are the same. */
void queue_watcher_set_queues(struct queue_watcher *watcher, const struct watched_queue *queues,
			      size_t count);
struct queue_watcher_report queue_watcher_get_report(struct queue_watcher *watcher);

#endif
