/* A poll loop with timers. All but loop_post() belong to the one thread that runs it. */
#ifndef BASE_LOOP_H
#define BASE_LOOP_H

#include <stdbool.h>

#include "qos/clock.h"

typedef void loop_handler(void *context);

struct loop *loop_new(const struct clock *clock);
/* Runs what is still posted. Watches and timers must have been removed. */
void loop_free(struct loop *loop);

int64_t loop_now_ns(const struct loop *loop);

/*
 * Calls @handle while @fd is ready for @events (POLLIN, POLLOUT), has failed or was hung up.
 * Watching it again replaces the watch. Descriptors must not block: a call can be spurious.
 */
void loop_watch(struct loop *loop, int fd, short events, loop_handler *handle, void *context);
/* Safe in any handler, and for a descriptor that is not watched. */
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

/* Fires once. Arming it again moves it, and TIME_NEVER disarms it. */
void loop_arm(struct loop *loop, struct loop_timer *timer, int64_t due_ns);

/* From any thread: has the loop call @handle soon. Posts run in order. */
void loop_post(struct loop *loop, loop_handler *handle, void *context);

/* Runs what is posted, and no timer or watch: for closing what posts may point at. */
void loop_flush(struct loop *loop);

/* Waits until something is due or @deadline_ns has passed, and handles all that is due. */
void loop_run_once(struct loop *loop, int64_t deadline_ns);

#endif
