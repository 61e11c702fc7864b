/* Decides which of the signals that are sent to the job end its hold. */
#ifndef HELPERS_HOLD_JOB_SIGNALS_H
#define HELPERS_HOLD_JOB_SIGNALS_H

#include "helpers/hold/job_process.h"
#include "hold/signals/signal_watch.h"

struct job_signals {
	struct signal_watch watch;
	uint64_t extra;	       /* the claims' further signals that end the hold; set by the owner */
	uint64_t ignored;      /* by the job, when its status was last read; set by the owner */
	uint64_t sent_earlier; /* see job_signals_note_earlier() */
	/* Until then, a signal from a trace may occupy the main thread. It is 0 if none does. */
	int64_t main_thread_busy_until_ns;
	bool was_traced;	 /* since the last check; set by the owner */
	bool was_stopped;	 /* the last check saw a SIGSTOP, as an attaching debugger sends */
	bool was_ending_pending; /* a check found an ending signal waiting for the main thread */
	bool must_wake_main_thread; /* see job_signals_wake_main_thread() */
};

/*
 * Starts to watch the signals of @pid. The result is shared with processes that are forked later,
 * so that the supervisor can go on where a killed holder left off. Returns NULL with errno set.
 */
struct job_signals *job_signals_create(pid_t pid);

/*
 * Notes the job's @status from before the first check. An ending signal that was sent before the
 * watch began, and still waits for the main thread, then counts as just sent.
 */
void job_signals_note_earlier(struct job_signals *signals, const struct job_status *status);

/* Returns HOLD_JOB_SIGNALLED if the job has been sent a signal that ends the hold. */
struct hold_outcome job_signals_check(struct job_signals *signals, const struct job_process *job);

/*
 * If two signals come while the job's main thread is traced, as Slurm's CONT and TERM can, the
 * first stops that thread and the kernel gives the second to another. Python then never runs its
 * handler, because it does so only when its main thread wakes. The same happens if TERM is still
 * waiting for the main thread when a trace begins, and CONT comes during that trace. If a check saw
 * such a pair, this ends the main thread's sleep with EINTR, as TERM would have done without us.
 */
void job_signals_wake_main_thread(struct job_signals *signals, const struct job_process *job);

#endif
