#include "base/loop.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/thread.h"
#include "qos/memory.h"

struct loop_callback {
	loop_handler *handle;
	void *context;
};

struct loop_watcher {
	struct loop_callback callback;
	short events; /* as asked for; the pollfd has none while the watch is paused */
};

struct loop {
	const struct clock *clock;
	/*
	 * watchers[N] belongs to polled[N]. An unused entry has a negative descriptor, which poll()
	 * skips.
	 */
	struct pollfd *polled;
	struct loop_watcher *watchers;
	size_t polled_count, watcher_count;
	struct loop_timer *timers; /* soonest first */
	uint64_t timer_pass;	   /* counts the calls of run_timers() */
	struct loop_timer pause_end;

	/* Other threads use the members below. The lock guards posts and post_count. */
	int wakeup_fd;
	pthread_mutex_t posts_lock;
	struct loop_callback *posts;
	size_t post_count;
};

static void run_posts(void *context)
{
	struct loop *loop = context;

	thread_wakeup_clear(loop->wakeup_fd);
	pthread_mutex_lock(&loop->posts_lock);
	struct loop_callback *posts = loop->posts;
	size_t count = loop->post_count;

	loop->posts = NULL;
	loop->post_count = 0;
	pthread_mutex_unlock(&loop->posts_lock);
	for_each(post, posts, count)
		post->handle(post->context);
	free(posts);
}

static void resume_paused_watches(void *context)
{
	struct loop *loop = context;

	for (size_t place = 0; place < loop->polled_count; place++)
		loop->polled[place].events = loop->watchers[place].events;
}

struct loop *loop_new(const struct clock *clock)
{
	struct loop *loop = memory_alloc(1, sizeof(*loop));

	loop->clock = clock;
	loop->pause_end = (struct loop_timer){ .handle = resume_paused_watches, .context = loop };
	loop->wakeup_fd = thread_wakeup_open();
	pthread_mutex_init(&loop->posts_lock, NULL);
	loop_watch(loop, loop->wakeup_fd, POLLIN, run_posts, loop);
	return loop;
}

void loop_flush(struct loop *loop)
{
	for (bool has_posts = true; has_posts;) {
		run_posts(loop);
		pthread_mutex_lock(&loop->posts_lock);
		has_posts = loop->post_count;
		pthread_mutex_unlock(&loop->posts_lock);
	}
}

void loop_free(struct loop *loop)
{
	loop_flush(loop);
	close(loop->wakeup_fd);
	pthread_mutex_destroy(&loop->posts_lock);
	free(loop->polled);
	free(loop->watchers);
	free(loop);
}

int64_t loop_now_ns(const struct loop *loop)
{
	return clock_now_ns(loop->clock);
}

/* Returns the index of the watch on @fd, or polled_count if there is none. */
static size_t find_watch(const struct loop *loop, int fd)
{
	size_t place = 0;

	while (place < loop->polled_count && loop->polled[place].fd != fd)
		place++;
	return place;
}

void loop_watch(struct loop *loop, int fd, short events, loop_handler *handle, void *context)
{
	loop_unwatch(loop, fd);
	size_t place = find_watch(loop, -1);

	if (place == loop->polled_count) {
		(void)ARRAY_PUSH(loop->polled, loop->polled_count);
		(void)ARRAY_PUSH(loop->watchers, loop->watcher_count);
	}
	loop->polled[place] = (struct pollfd){ .fd = fd, .events = events };
	loop->watchers[place] = (struct loop_watcher){ { handle, context }, events };
}

void loop_unwatch(struct loop *loop, int fd)
{
	size_t place = find_watch(loop, fd);

	if (place < loop->polled_count)
		loop->polled[place] = (struct pollfd){ .fd = -1 };
}

void loop_pause_watch(struct loop *loop, int fd, int64_t pause_ns)
{
	size_t place = find_watch(loop, fd);
	int64_t end_ns = loop_now_ns(loop) + pause_ns;

	if (place == loop->polled_count)
		return;
	loop->polled[place].events = 0;
	/* All paused watches share one timer, and resume together. */
	if (!loop->pause_end.armed || end_ns < loop->pause_end.due_ns)
		loop_arm(loop, &loop->pause_end, end_ns);
}

void loop_arm(struct loop *loop, struct loop_timer *timer, int64_t due_ns)
{
	struct loop_timer **link = &loop->timers;

	if (timer->armed) {
		while (*link != timer)
			link = &(*link)->next;
		*link = timer->next;
	}
	timer->armed = due_ns != TIME_NEVER;
	timer->due_ns = due_ns;
	timer->armed_in_pass = loop->timer_pass;
	if (!timer->armed)
		return;
	for (link = &loop->timers; *link && (*link)->due_ns <= due_ns;)
		link = &(*link)->next;
	timer->next = *link;
	*link = timer;
}

void loop_post(struct loop *loop, loop_handler *handle, void *context)
{
	pthread_mutex_lock(&loop->posts_lock);
	*ARRAY_PUSH(loop->posts, loop->post_count) = (struct loop_callback){ handle, context };
	thread_wakeup_signal(loop->wakeup_fd);
	pthread_mutex_unlock(&loop->posts_lock);
}

/* A timer armed in this pass waits for the next one, so that it cannot starve the descriptors. */
static struct loop_timer *find_due_timer(const struct loop *loop, int64_t now_ns)
{
	for (struct loop_timer *timer = loop->timers; timer && timer->due_ns <= now_ns;
	     timer = timer->next)
		if (timer->armed_in_pass != loop->timer_pass)
			return timer;
	return NULL;
}

static void run_timers(struct loop *loop)
{
	int64_t now_ns = loop_now_ns(loop);

	loop->timer_pass++;
	for (struct loop_timer *timer; (timer = find_due_timer(loop, now_ns));) {
		loop_arm(loop, timer, TIME_NEVER);
		timer->handle(timer->context);
	}
}

void loop_run_once(struct loop *loop, int64_t deadline_ns)
{
	if (loop->timers)
		deadline_ns = MIN(deadline_ns, loop->timers->due_ns);
	int ready =
		poll(loop->polled, loop->polled_count, clock_timeout_ms(loop->clock, deadline_ns));

	for (size_t place = 0; ready > 0 && place < loop->polled_count; place++)
		if (loop->polled[place].revents)
			loop->watchers[place].callback.handle(
				loop->watchers[place].callback.context);
	run_timers(loop);
}
