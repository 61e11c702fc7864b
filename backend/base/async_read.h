/*
 * A read that can block, such as one of a debugfs file or of /proc/PID/maps, repeated on a worker
 * thread so that the thread that wants the result never hangs.
 *
 * Its owner fills in a state struct, begins a run, and goes on. Once the run has ended, collecting
 * it calls the owner back to take the result out of the state. The state needs no lock: it belongs
 * to the worker while is_running is set, and to the owner at all other times. Only one thread, the
 * owner's, may call the functions below.
 */
#ifndef BASE_ASYNC_READ_H
#define BASE_ASYNC_READ_H

#include "base/loop.h"
#include "qos/optional.h"

struct async_read_ops {
	const char *thread_name; /* 15 characters at most */
	/* Does the read, on the worker thread. */
	void (*run)(void *state);
	/*
	 * Takes the result out of the state, on the owner's thread; may be NULL. It may begin the
	 * next run, but must not close the read. During the first call, has_result is still false.
	 */
	void (*collect)(void *owner);
	/*
	 * Frees the state. A hung run calls it after the owner has gone, so the state must own all
	 * that run() uses, descriptors included: see files_ensure_dup().
	 */
	void (*release)(void *state);
};

/*
 * The owner may read the members down to duration_ns. The struct must not move once it is set up.
 */
struct async_read {
	void *state;
	bool has_begun;	     /* some run has been begun, so began_ns is valid */
	bool is_running;     /* a run has been begun and not yet collected */
	bool has_result;     /* some run has been collected */
	int64_t began_ns;    /* when the latest run began */
	int64_t result_ns;   /* when the run that was collected last began */
	int64_t duration_ns; /* how long that run took, by the system clock */

	const struct async_read_ops *ops;
	void *owner;
	struct worker *worker;
	struct async_read_link *link; /* NULL unless a loop collects the runs */
};

/* Takes over @state. @ops must outlive the read. The thread starts only with the first run. */
void async_read_init(struct async_read *read, const struct async_read_ops *ops, void *state,
		     void *owner);

/*
 * Has @loop collect each run as soon as it ends, for an owner that lives on that loop's thread.
 * Call it before the first run, and close the read before freeing the loop.
 */
void async_read_collect_on_loop(struct async_read *read, struct loop *loop);

/*
 * Begins a run, and collects it if it ends within @timeout_ns. With a timeout of 0 it neither waits
 * nor calls back. It does nothing if is_running is set.
 */
void async_read_begin(struct async_read *read, int64_t now_ns, int64_t timeout_ns);

/* Collects a run that ends within @timeout_ns, which may be 0. Returns !is_running. */
bool async_read_collect(struct async_read *read, int64_t timeout_ns);

/*
 * Collects a run that has ended. Returns whether it is time for the next one: none is running, and
 * the last one, if any, began at least @interval_ns ago.
 */
bool async_read_is_due(struct async_read *read, int64_t now_ns, int64_t interval_ns);

/* Returns whether there is no result yet, or the present run has exceeded @usual_ns by seconds. */
bool async_read_is_late(const struct async_read *read, int64_t now_ns, int64_t usual_ns);

/* Returns the age of the last result, which is unknown before the first. */
struct opt_int async_read_age_ms(const struct async_read *read, int64_t now_ns);

/*
 * Ends the read without waiting: the state is released now, or when a run in progress ends, and
 * collect() is never called again. It does nothing to a zeroed struct.
 */
void async_read_close(struct async_read *read);

#endif
