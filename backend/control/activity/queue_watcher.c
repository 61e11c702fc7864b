#include "control/activity/queue_watcher.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "base/files.h"
#include "base/priority.h"
#include "base/thread.h"
#include "qos/memory.h"

/* A longer list is polled less often, so that one service cannot take a whole core. */
#define QUEUES_PER_INTERVAL 128

struct queue_watcher {
	/* Only the loop's thread uses these. */
	struct loop *loop;
	loop_handler *changed;
	void *context;

	int wakeup_fd;
	struct queue_poll poll; /* only the watcher's thread uses this */

	pthread_mutex_t lock; /* guards all that follows, and is not held during a read */
	pthread_cond_t wakes;
	struct watched_queue *queues;
	size_t count;
	bool has_new_queues, is_closed, has_polled;
	struct queue_findings findings;
	int64_t poll_began_ns; /* 0 between polls */
};

static bool findings_equal(struct queue_findings one, struct queue_findings other)
{
	return one.state == other.state && one.stuck_pid == other.stuck_pid &&
	       one.unread_pid == other.unread_pid && one.unread_errno == other.unread_errno;
}

/* The caller holds the lock, which this releases during the reads. */
static void poll_once(struct queue_watcher *watcher)
{
	int64_t now_ns = clock_now_ns(&system_clock);

	if (watcher->has_new_queues)
		queue_poll_set(&watcher->poll, watcher->queues, watcher->count);
	watcher->has_new_queues = false;
	watcher->poll_began_ns = now_ns;
	pthread_mutex_unlock(&watcher->lock);
	struct queue_findings findings = queue_poll_read(&watcher->poll, now_ns);

	pthread_mutex_lock(&watcher->lock);
	bool is_news = !watcher->has_polled || !findings_equal(findings, watcher->findings);

	watcher->findings = findings;
	watcher->has_polled = true;
	watcher->poll_began_ns = 0;
	if (!is_news)
		return;
	/* The loop may take this core at once, and would then have to wait for the lock. */
	pthread_mutex_unlock(&watcher->lock);
	thread_wakeup_signal(watcher->wakeup_fd);
	pthread_mutex_lock(&watcher->lock);
}

/* All watchers poll at whole milliseconds, so that one timer interrupt wakes them all. */
static int64_t next_poll_ns(const struct queue_watcher *watcher)
{
	int64_t intervals =
		(int64_t)(watcher->count + QUEUES_PER_INTERVAL - 1) / QUEUES_PER_INTERVAL;

	if (!watcher->count)
		return TIME_NEVER;
	return (clock_now_ns(&system_clock) / QUEUE_POLL_NS + intervals) * QUEUE_POLL_NS;
}

static void free_watcher(struct queue_watcher *watcher)
{
	queue_poll_set(&watcher->poll, NULL, 0);
	files_close(&watcher->poll.root_fd);
	files_close(&watcher->wakeup_fd);
	pthread_cond_destroy(&watcher->wakes);
	pthread_mutex_destroy(&watcher->lock);
	free(watcher->queues);
	free(watcher);
}

static void *run_watcher(void *argument)
{
	struct queue_watcher *watcher = argument;

	priority_raise_thread();
	pthread_mutex_lock(&watcher->lock);
	while (!watcher->is_closed) {
		if (watcher->count || watcher->has_new_queues)
			poll_once(watcher);
		if (!watcher->is_closed && !watcher->has_new_queues)
			thread_wait_until(&watcher->wakes, &watcher->lock, next_poll_ns(watcher));
	}
	pthread_mutex_unlock(&watcher->lock);
	free_watcher(watcher);
	return NULL;
}

static void on_wakeup(void *context)
{
	struct queue_watcher *watcher = context;

	thread_wakeup_clear(watcher->wakeup_fd);
	watcher->changed(watcher->context);
}

struct queue_watcher *queue_watcher_new(struct loop *loop, int root_fd, loop_handler *changed,
					void *context)
{
	struct queue_watcher *watcher = memory_alloc(1, sizeof(*watcher));

	*watcher = (struct queue_watcher){ loop, changed, context,
					   eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
					   .poll.root_fd = -1 };
	pthread_mutex_init(&watcher->lock, NULL);
	thread_init_condition(&watcher->wakes);
	if (watcher->wakeup_fd < 0 || !files_ensure_dup(&watcher->poll.root_fd, root_fd)) {
		free_watcher(watcher);
		return NULL;
	}
	loop_watch(loop, watcher->wakeup_fd, POLLIN, on_wakeup, watcher);
	pthread_detach(thread_start("queue-watcher", run_watcher, watcher));
	return watcher;
}

void queue_watcher_free(struct queue_watcher *watcher)
{
	if (!watcher)
		return;
	loop_unwatch(watcher->loop, watcher->wakeup_fd);
	pthread_mutex_lock(&watcher->lock);
	watcher->is_closed = true;
	pthread_cond_signal(&watcher->wakes);
	pthread_mutex_unlock(&watcher->lock);
}

/* Only the loop's thread changes the list, so it may compare it without the lock. */
static bool has_same_queues(const struct queue_watcher *watcher, const struct watched_queue *queues,
			    size_t count)
{
	bool is_same = count == watcher->count;

	for (size_t i = 0; is_same && i < count; i++)
		is_same = watched_queue_equal(&queues[i], &watcher->queues[i]);
	return is_same;
}

void queue_watcher_set_queues(struct queue_watcher *watcher, const struct watched_queue *queues,
			      size_t count)
{
	if (has_same_queues(watcher, queues, count))
		return;
	pthread_mutex_lock(&watcher->lock);
	watcher->queues = memory_resize(watcher->queues, count, sizeof(*queues));
	if (count)
		memcpy(watcher->queues, queues, count * sizeof(*queues));
	watcher->count = count;
	watcher->has_new_queues = true;
	pthread_cond_signal(&watcher->wakes);
	pthread_mutex_unlock(&watcher->lock);
}

struct queue_watcher_report queue_watcher_get_report(struct queue_watcher *watcher)
{
	pthread_mutex_lock(&watcher->lock);
	struct queue_watcher_report report = { watcher->findings, watcher->has_polled, 0 };

	if (watcher->poll_began_ns)
		report.reading_ns = clock_now_ns(&system_clock) - watcher->poll_began_ns;
	pthread_mutex_unlock(&watcher->lock);
	return report;
}
