/*
 * An event loop on poll(): it calls handlers when a descriptor is ready, when a timer is due, and
 * when another thread has posted a call. The control thread runs one. Only the thread that runs a
 * loop may call these functions, except for loop_post(), and no handler may block.
 */
#ifndef BASE_LOOP_H
#define BASE_LOOP_H

#include <stdbool.h>

#include "qos/clock.h"

typedef void loop_handler(void *context);

/* Makes a loop whose timers follow @clock, which must outlive it. */
struct loop *loop_new(const struct clock *clock);
/* Runs what is still posted, and frees the loop. Watches and timers must have been removed. */
void loop_free(struct loop *loop);

int64_t loop_now_ns(const struct loop *loop);

/*
 * Calls @handle while @fd is ready for @events (POLLIN, POLLOUT), has failed or was hung up.
 * Watching it again replaces the watch. Descriptors must not block: a call can be spurious.
 */
void loop_watch(struct loop *loop, int fd, short events, loop_handler *handle, void *context);
/* Ends a watch. This is safe in any handler, and for a descriptor that is not watched. */
void loop_unwatch(struct loop *loop, int fd);

/*
 * Ignores a watched descriptor for at most @pause_ns, or until it is watched anew. This is for a
 * listening socket whose accept() fails for lack of descriptors: it stays readable, so the loop
 * would spin.
 */
void loop_pause_watch(struct loop *loop, int fd, int64_t pause_ns);

/*
 * A timer is a member of its owner's struct. The owner sets `handle` and `context`, zeroes the
 * other members, and disarms the timer before freeing it.
 */
struct loop_timer {
	loop_handler *handle;
	void *context;

	/* The loop sets these. The owner may read `due_ns` and `armed`. */
	int64_t due_ns;
	bool armed;
	uint64_t armed_in_pass; /* the loop's count of timer passes when it was armed */
	struct loop_timer *next;
};

/* Has the timer fire once, at @due_ns. Arming it again moves it, and TIME_NEVER disarms it. */
void loop_arm(struct loop *loop, struct loop_timer *timer, int64_t due_ns);

/* Has the loop call @handle soon. Any thread may call this. Posted calls run in order. */
void loop_post(struct loop *loop, loop_handler *handle, void *context);

/* Runs the posted calls, but no timer or watch. Call it before freeing what they point at. */
void loop_flush(struct loop *loop);

/* Waits until something is due or @deadline_ns has passed, and handles all that is due. */
void loop_run_once(struct loop *loop, int64_t deadline_ns);

#endif
