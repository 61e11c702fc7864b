#include "helpers/hold/job_signals.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include "helpers/hold/tracer.h"
#include "helpers/hold/watchdog.h"

/*
 * These ask a job to end, for which it needs its queues. Faults are not among them: a JVM handles
 * SIGSEGV all day, and a job that does not handle a fault dies of it whether it is held or not.
 */
#define ENDING_SIGNALS                                                                             \
	(SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGHUP) | SIGNAL_BIT(SIGQUIT) |     \
	 SIGNAL_BIT(SIGABRT))

/* A main thread that gets no CPU keeps its first signal pending after the trace has ended. */
#define DISPLACED_NS (500 * NS_PER_MS)
/* The thread that took the signal must have run the C part of the handler before we wake. */
#define HANDLER_WAIT_MS 200
#define STOP_POLL_MS 2
#define STOP_TIMEOUT_NS (500 * NS_PER_MS)
/* A main thread that waits for a CPU gets this long to stop, which is within the long watchdog. */
#define STARVED_STOP_TIMEOUT_NS (10 * NS_PER_S)

/* An interrupted system call holds one of these until the kernel restarts it or makes it EINTR. */
#define KERNEL_ERESTARTSYS 512
#define KERNEL_ERESTARTNOHAND 514
#define KERNEL_ERESTART_RESTARTBLOCK 516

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
 * Returns whether a trace may have kept the main thread from taking one of the signals in @sent.
 * They can be as old as the last check, so the period after a trace ends only at a check.
 */
static bool may_be_displaced(struct job_signals *signals, uint64_t sent)
{
	int64_t now_ns = clock_now_ns(&system_clock);
	bool are_several = (sent & (sent - 1)) != 0;
	bool may_be = (signals->was_traced && are_several) || signals->displaced_until_ns;

	if (signals->was_traced && sent)
		signals->displaced_until_ns = now_ns + DISPLACED_NS;
	else if (now_ns >= signals->displaced_until_ns)
		signals->displaced_until_ns = 0;
	return may_be;
}

struct hold_outcome job_signals_check(struct job_signals *signals, const struct job_process *job)
{
	uint64_t sent = signal_watch_read(&signals->watch) | signals->sent_earlier;
	uint64_t ending = sent & (ENDING_SIGNALS | signals->extra);
	bool came_in_trace = signals->was_traced && sent;
	bool is_displaced = may_be_displaced(signals, sent);
	struct job_status status;

	signals->sent_earlier = 0;
	signals->was_traced = false;
	signals->was_stopped = sent & SIGNAL_BIT(SIGSTOP);
	if (!ending && !(came_in_trace && signals->was_ending_pending))
		return hold_outcome(HOLD_OK, 0);
	job_process_check(job, &status);
	/* A signal that has a handler would have woken another thread without a tracer too. */
	if (came_in_trace && signals->was_ending_pending && sent & ~status.caught)
		signals->is_main_thread_owed = true;
	/*
	 * The watch counts an ignored signal if the job was traced or had blocked it. But a handler
	 * often begins by ignoring repeats, so the signal must have been ignored before it came
	 * too.
	 */
	ending &= ~(signals->ignored & status.ignored);
	if (!ending)
		return hold_outcome(HOLD_OK, 0);
	if (ending & handled_by_main_thread(&status) & status.pending)
		signals->was_ending_pending = true;
	if (ending & handled_by_main_thread(&status) && is_displaced)
		signals->is_main_thread_owed = true;
	return hold_outcome(HOLD_JOB_SIGNALLED, __builtin_ctzll(ending) + 1);
}

#ifdef __x86_64__
/*
 * Any handler makes the last two kinds of call fail with EINTR. The first kind does so only without
 * SA_RESTART, which we cannot see, so of those we interrupt only a futex, whose callers must cope.
 */
static bool may_fail_with_eintr(const struct user_regs_struct *registers)
{
	long long call = (long long)registers->orig_rax, error = -(long long)registers->rax;

	return call >= 0 &&
	       ((error == KERNEL_ERESTARTSYS && call == SYS_futex) ||
		error == KERNEL_ERESTARTNOHAND || error == KERNEL_ERESTART_RESTARTBLOCK);
}

/* Runs under tracer_run(), whose end lets the thread go on. */
static void interrupt_sleep(void *context)
{
	const struct job_process *job = context;
	int64_t start_ns = clock_now_ns(&system_clock);
	struct user_regs_struct registers;

	if (tracer_seize(job).cause || ptrace(PTRACE_INTERRUPT, job->id.pid, NULL, NULL))
		return;
	/* Reading the registers fails until the thread has stopped. */
	while (ptrace(PTRACE_GETREGS, job->id.pid, NULL, &registers)) {
		if (clock_now_ns(&system_clock) - start_ns >=
		    (job_process_is_about_to_stop(job) ? STARVED_STOP_TIMEOUT_NS : STOP_TIMEOUT_NS))
			return;
		poll(NULL, 0, STOP_POLL_MS);
	}
	if (!may_fail_with_eintr(&registers))
		return;
	registers.rax = (unsigned long long)-EINTR;
	ptrace(PTRACE_SETREGS, job->id.pid, NULL, &registers);
}
#else
/* Other machines keep the result of a call in other registers, and none has been tested. */
static void interrupt_sleep(void *context)
{
	(void)context;
}
#endif

void job_signals_wake_main_thread(struct job_signals *signals, const struct job_process *job)
{
	struct job_process copy = *job;

	/* The second signal of a pair may be yet to come, and nobody will look after this. */
	if (signals->displaced_until_ns && !signals->is_main_thread_owed) {
		watchdog_renew();
		poll(NULL, 0, clock_timeout_ms(&system_clock, signals->displaced_until_ns));
		job_signals_check(signals, job);
	}
	if (!signals->is_main_thread_owed)
		return;
	watchdog_extend();
	poll(NULL, 0, HANDLER_WAIT_MS);
	signals->was_traced = true; /* so the supervisor kills us if we are stopped now */
	tracer_run(interrupt_sleep, &copy);
	signals->was_traced = signals->is_main_thread_owed = signals->was_ending_pending = false;
	signals->displaced_until_ns = 0;
}
