/*
 * A thread for a read that can block, even uninterruptibly. Its state needs no lock: it belongs
 * to the thread from worker_begin() until the run ends, and to the caller at all other times.
 */
#ifndef BASE_WORKER_H
#define BASE_WORKER_H

#include <stdbool.h>
#include <stdint.h>

/* The thread starts with the first run. @name has 15 characters at most. */
struct worker *worker_new(const char *name, void (*run)(void *state), void (*release)(void *state),
			  void *state);

/* Begins one run. The worker must be idle. */
void worker_begin(struct worker *worker);

/* Waits up to @timeout_ns, which may be 0, and returns whether the worker is idle. */
bool worker_wait(struct worker *worker, int64_t timeout_ns);

/*
 * Never waits: a run in progress goes on, and releases the state when it ends. So the state must
 * own all that a run uses, descriptors included.
 */
void worker_abandon(struct worker *worker);

#endif
