/*
 * The interface through which the control layer suspends and resumes jobs. holders.c implements it
 * with real holder processes; the demo and the unit tests have simulated ones.
 *
 * Every operation except the two that inspect belongs to the loop's thread. None of those blocks,
 * or calls back before it returns, and a callback may call any of them except destroy(). An
 * operation on a claim that has ended does nothing.
 */
#ifndef HOLD_CLIENT_HOLDERS_H
#define HOLD_CLIENT_HOLDERS_H

#include <stddef.h>

#include "hold/protocol/types.h"
#include "qos/process_id.h"

#define HOLDERS_MAX_PROCESSES 256 /* in one claim */

struct holders;
struct loop;

/*
 * A claim that cannot be placed gives one event, REFUSED or FAILED. Any other gives PLACED, then
 * any number of CHANGED, and last ENDED.
 */
enum holders_event_type {
	HOLDERS_REFUSED, /* nothing was touched: exit status 3 */
	HOLDERS_FAILED,	 /* touched, and released again: exit status 1 */
	HOLDERS_PLACED,	 /* every queue is off the GPU (if the request was to suspend) */
	HOLDERS_CHANGED, /* toggle() or renew() took effect, or a minimum run began or ended */
	HOLDERS_ENDED,	 /* the claim holds nothing any more; for a drop(), cause is HOLD_DROPPED */
};

struct holders_event {
	enum holders_event_type type;
	uint64_t claim;
	bool suspended;	     /* this claim is keeping every queue off the GPU */
	bool in_min_run;     /* the claim asks for that, but the job is having its minimum run */
	uint32_t queues;     /* of all the processes */
	int64_t took_ns;     /* since place(), toggle() or drop(); 0 if none of them led here */
	int64_t driver_ns;   /* of that, the slowest process's suspend or resume call */
	int64_t deadline_ns; /* on the monotonic clock, or HOLD_NO_LIMIT */
	/* Only for REFUSED, FAILED and ENDED: */
	enum hold_cause cause;
	int detail;	     /* of the cause, such as the number of the signal */
	pid_t pid;	     /* the process that the cause is about */
	const char *message; /* the cause and any fix, in words; lasts for the call */
};

struct holders_request {
	const struct process_id *processes; /* one job, held in step; copied */
	size_t count;
	struct hold_terms terms;
	bool running; /* governor only: attach, and suspend nothing until toggle() */
	void (*notify)(void *context, const struct holders_event *event);
	void *context;
};

/* What release() did for one process. Finding that it was not held is not a failure. */
struct holders_released {
	pid_t pid;
	bool held;	       /* it had a holder, suspending or idle */
	bool killed;	       /* the holder did not leave when asked, so it was killed */
	bool repaired;	       /* it was stuck in the driver and has been freed */
	enum hold_cause cause; /* HOLD_OK unless it failed */
	const char *message;   /* if it failed; lasts for the call */
	int64_t took_ns;
};

typedef void holders_released_fn(void *context, const struct holders_released *results,
				 size_t count);

typedef void holders_visit_fn(void *context, struct process_id process,
			      const struct hold_status *status);

struct holders_ops {
	/* Begins to place a claim, and returns its id, which is never 0. */
	uint64_t (*place)(struct holders *holders, const struct holders_request *request);
	/*
	 * Suspends or resumes the job under a governor's claim. A suspend of a running job is sent
	 * at once. Other calls that come while one is under way are merged, and the last one wins.
	 */
	void (*toggle)(struct holders *holders, uint64_t claim, bool suspend);
	/* Starts a placed claim's limit afresh. */
	void (*renew)(struct holders *holders, uint64_t claim);
	/* Ends a claim, or calls off its placing (REFUSED or FAILED, with HOLD_DROPPED). */
	void (*drop)(struct holders *holders, uint64_t claim);
	/*
	 * Forgets a claim: no more events, and the caller may exit at once. A placed manual claim
	 * stays in force until its deadline. Any other claim ends.
	 */
	void (*leave)(struct holders *holders, uint64_t claim);
	/*
	 * Returns whether the process has a holder, and fills in everybody's claims on it. It reads
	 * small files, so it is for any thread but the loop's, and it never waits for the holder.
	 * If the claims cannot be read (we are not root, or the holder is only starting), @status
	 * has the holder's pid and nothing else.
	 */
	bool (*inspect)(struct holders *holders, const struct process_id *process,
			struct hold_status *status);
	/*
	 * Does the same for every process that has a holder, at the cost of one search. Returns 0,
	 * or an errno value if it may have missed some.
	 */
	int (*inspect_all)(struct holders *holders, holders_visit_fn *visit, void *context);
	/*
	 * Ends every hold on these processes, whoever made it, detaches, and frees a process that
	 * is stuck in the driver. Calls done once, with results in the same order.
	 */
	void (*release)(struct holders *holders, const struct process_id *processes, size_t count,
			holders_released_fn *done, void *context);
	/* Frees this object. The claims that we have not left end, without events. */
	void (*destroy)(struct holders *holders);
};

/* An implementation starts its own struct with this one. */
struct holders {
	const struct holders_ops *ops;
};

/* Creates the client of the real holders. It starts no thread or process until it is used. */
struct holders *holders_create(struct loop *loop);

#endif
