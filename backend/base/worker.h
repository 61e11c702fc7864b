/*
 * A thread for a call that can block, even uninterruptibly, and that its owner can walk away from.
 * The call's state needs no lock: it belongs to the thread from worker_begin() until the run ends,
 * and to the owner at all other times. For a read that is repeated, use base/async_read.h, which
 * is built on this.
 */
#ifndef BASE_WORKER_H
#define BASE_WORKER_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Makes a worker that calls @run(@state) for each run, and @release(@state) at its end. The thread
 * starts with the first run. @name has 15 characters at most.
 */
struct worker *worker_new(const char *name, void (*run)(void *state), void (*release)(void *state),
			  void *state);

/*
 * Has the thread call @notify after each run, but never once worker_abandon() has returned. Call it
 * before the first run. @notify runs under the worker's lock, so it must not block or use @worker.
 */
void worker_notify_when_idle(struct worker *worker, void (*notify)(void *context), void *context);

/* Begins one run. The worker must be idle. */
void worker_begin(struct worker *worker);

/* Waits up to @timeout_ns, which may be 0, and returns whether the worker is idle. */
bool worker_wait(struct worker *worker, int64_t timeout_ns);

/* Returns how long the last run took, by the system clock. The worker must be idle. */
int64_t worker_duration_ns(const struct worker *worker);

/*
 * Frees the worker without waiting: a run in progress goes on, and releases the state when it ends.
 * So the state must own all that a run uses, descriptors included.
 */
void worker_abandon(struct worker *worker);

/*
 * Calls @run(@state) once on a new thread, and waits up to @timeout_ns for it. If this returns
 * true, the run has ended and the state is the caller's again, to read, reuse and release. If it
 * returns false, the caller must not touch the state again: @release gets it when the run ends.
 */
bool worker_run_for(const char *name, void (*run)(void *state), void (*release)(void *state),
		    void *state, int64_t timeout_ns);

#endif
