#include "helpers/hold/interrupt_sleep.h"

#include <errno.h>
#include <poll.h>
#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include "helpers/hold/tracer.h"

#define STOP_POLL_MS 2
#define STOP_TIMEOUT_NS (500 * NS_PER_MS)
/* A main thread that waits for a CPU gets this long to stop, which is within the long watchdog. */
#define STARVED_STOP_TIMEOUT_NS (10 * NS_PER_S)

/* An interrupted system call holds one of these until the kernel restarts it or makes it EINTR. */
#define KERNEL_ERESTARTSYS 512
#define KERNEL_ERESTARTNOHAND 514
#define KERNEL_ERESTART_RESTARTBLOCK 516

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
static void interrupt_traced(void *context)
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
static void interrupt_traced(void *context)
{
	(void)context;
}
#endif

void interrupt_sleep(const struct job_process *job)
{
	struct job_process copy = *job;

	tracer_run(interrupt_traced, &copy);
}
