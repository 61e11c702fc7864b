#include "helpers/hold/job_signals.h"

#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>

#include "helpers/hold/interrupt_sleep.h"
#include "helpers/hold/watchdog.h"

/*
 * These ask a job to end, for which it needs its queues. Faults are not among them: a JVM handles
 * SIGSEGV all day, and a job that does not handle a fault dies of it whether it is held or not.
 */
#define ENDING_SIGNALS                                                                             \
	(SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGHUP) | SIGNAL_BIT(SIGQUIT) |     \
	 SIGNAL_BIT(SIGABRT))

/* A main thread that gets no CPU keeps its first signal pending after the trace has ended. */
#define MAIN_THREAD_BUSY_NS (500 * NS_PER_MS)
/* The thread that took the signal must have run the C part of the handler before we wake. */
#define HANDLER_WAIT_MS 200

struct job_signals *job_signals_create(pid_t pid)
{
	struct job_signals *signals = mmap(NULL, sizeof(*signals), PROT_READ | PROT_WRITE,
					   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct error unwatched;

	if (signals == MAP_FAILED)
		return NULL;
	/* Holds work without the watch. `doctor` reports why it is refused, and what is lost. */
	signal_watch_open(&signals->watch, pid, &unwatched);
	return signals;
}

/* The kernel offers a signal to the main thread first, and these would run a handler there. */
static uint64_t handled_by_main_thread(const struct job_status *status)
{
	return status->caught & ~status->blocked;
}

void job_signals_note_earlier(struct job_signals *signals, const struct job_status *status)
{
	signals->ignored = status->ignored;
	signals->sent_earlier = status->pending & ENDING_SIGNALS & handled_by_main_thread(status);
}

/*
 * Returns whether a signal from a trace may have kept the main thread from taking one in @sent.
 * Those can be as old as the last check, so the period after a trace ends only at a check.
 */
static bool may_have_missed_main_thread(struct job_signals *signals, uint64_t sent)
{
	int64_t now_ns = clock_now_ns(&system_clock);
	bool are_several = (sent & (sent - 1)) != 0;
	bool may_have = (signals->was_traced && are_several) || signals->main_thread_busy_until_ns;

	if (signals->was_traced && sent)
		signals->main_thread_busy_until_ns = now_ns + MAIN_THREAD_BUSY_NS;
	else if (now_ns >= signals->main_thread_busy_until_ns)
		signals->main_thread_busy_until_ns = 0;
	return may_have;
}

/*
 * Notes that a signal which came during a trace may have woken another thread, which then took the
 * pending ending signal. Signals with a handler are left out: they wake a thread without us too.
 */
static void note_signals_in_trace(struct job_signals *signals, uint64_t sent,
				  const struct job_status *status)
{
	if (signals->was_ending_pending && sent & ~status->caught)
		signals->must_wake_main_thread = true;
}

/* Notes where the @ending signals that were meant for the main thread may have gone. */
static void note_ending_signals(struct job_signals *signals, uint64_t ending,
				const struct job_status *status, bool may_have_missed)
{
	uint64_t for_main_thread = ending & handled_by_main_thread(status);

	if (for_main_thread & status->pending)
		signals->was_ending_pending = true;
	if (for_main_thread && may_have_missed)
		signals->must_wake_main_thread = true;
}

struct hold_outcome job_signals_check(struct job_signals *signals, const struct job_process *job)
{
	uint64_t sent = signal_watch_read(&signals->watch) | signals->sent_earlier;
	uint64_t sent_in_trace = signals->was_traced ? sent : 0;
	uint64_t ending = sent & (ENDING_SIGNALS | signals->extra);
	bool may_have_missed = may_have_missed_main_thread(signals, sent);
	struct job_status status;

	signals->sent_earlier = 0;
	signals->was_traced = false;
	signals->was_stopped = sent & SIGNAL_BIT(SIGSTOP);
	if (!ending && !(sent_in_trace && signals->was_ending_pending))
		return hold_outcome(HOLD_OK, 0);
	job_process_check(job, &status);
	/*
	 * The watch counts an ignored signal if the job was traced or had blocked it. But a handler
	 * often begins by ignoring repeats, so the signal must have been ignored before it came
	 * too.
	 */
	ending &= ~(signals->ignored & status.ignored);
	note_signals_in_trace(signals, sent_in_trace, &status);
	note_ending_signals(signals, ending, &status, may_have_missed);
	return ending ? hold_outcome(HOLD_JOB_SIGNALLED, __builtin_ctzll(ending) + 1)
		      : hold_outcome(HOLD_OK, 0);
}

void job_signals_wake_main_thread(struct job_signals *signals, const struct job_process *job)
{
	/* The second signal of a pair may be yet to come, and nobody will look after this. */
	if (signals->main_thread_busy_until_ns && !signals->must_wake_main_thread) {
		watchdog_renew();
		poll(NULL, 0, clock_timeout_ms(&system_clock, signals->main_thread_busy_until_ns));
		job_signals_check(signals, job);
	}
	if (!signals->must_wake_main_thread)
		return;
	watchdog_extend();
	poll(NULL, 0, HANDLER_WAIT_MS);
	signals->was_traced = true; /* so the supervisor kills us if we are stopped now */
	interrupt_sleep(job);
	signals->was_traced = signals->must_wake_main_thread = signals->was_ending_pending = false;
	signals->main_thread_busy_until_ns = 0;
}
