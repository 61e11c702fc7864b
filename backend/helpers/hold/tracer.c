#include "helpers/hold/tracer.h"

#include <errno.h>
#include <pthread.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define STACK_BYTES (256 * 1024)
#define EXIT_POLL_US 50

struct tracer_step {
	void (*run)(void *context);
	void *context;
};

static pid_t tracing_thread; /* or 0 */

static void *run_step(void *argument)
{
	struct tracer_step *step = argument;

	step->run(step->context);
	return NULL;
}

int tracer_run(void (*step)(void *context), void *context)
{
	pthread_attr_t attributes;
	pthread_t thread;
	struct tracer_step argument = { step, context };
	int error;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	error = pthread_create(&thread, &attributes, run_step, &argument);
	pthread_attr_destroy(&attributes);
	if (error)
		return error;
	pthread_join(thread, NULL);
	/* The join returns a moment before the kernel detaches, and a seize would fail meanwhile.
	 */
	while (tracing_thread && syscall(SYS_tgkill, getpid(), tracing_thread, 0) == 0)
		usleep(EXIT_POLL_US);
	tracing_thread = 0;
	return 0;
}

static struct hold_outcome try_to_seize(const struct job_process *job)
{
	struct hold_outcome outcome;
	struct job_status status;
	int error;

	if (tracing_thread)
		return hold_outcome(HOLD_OK, 0);
	if (!job_process_owns_pid(job))
		return hold_outcome(HOLD_NO_PROCESS, 0);
	/* PTRACE_O_EXITKILL must never be among the options: it would take the job with us. */
	if (ptrace(PTRACE_SEIZE, job->id.pid, NULL, PTRACE_O_TRACEEXIT) == 0) {
		tracing_thread = (pid_t)syscall(SYS_gettid);
		/* A tracee keeps its pid, so this check holds until the thread ends. */
		return hold_outcome(job_process_owns_pid(job) ? HOLD_OK : HOLD_NO_PROCESS, 0);
	}
	error = errno;
	outcome = job_process_check(job, &status);
	return outcome.cause ? outcome : hold_outcome(HOLD_PTRACE_DENIED, error);
}

/* A tracer that leaves just after it kept us out looks like a lack of permission, but only once. */
struct hold_outcome tracer_seize(const struct job_process *job)
{
	struct hold_outcome outcome = try_to_seize(job);

	return outcome.cause == HOLD_PTRACE_DENIED ? try_to_seize(job) : outcome;
}

/* Once it is seized, a main thread that has not begun to exit stops before it gives up its memory.
 */
struct hold_outcome tracer_seize_for_enable(const struct job_process *job)
{
	struct hold_outcome outcome = tracer_seize(job);

	return outcome.cause ? outcome : job_process_check_not_exiting(job);
}

bool tracer_is_tracing(void)
{
	return tracing_thread != 0;
}

/* process_vm_readv() makes the same check as a seize, before it finds that address 0 is unmapped.
 */
struct hold_outcome tracer_check_permission(const struct job_process *job)
{
	char byte;
	struct iovec here = { &byte, 1 }, there = { NULL, 1 };

	if (process_vm_readv(job->id.pid, &here, 1, &there, 1, 0) < 0 && errno == EPERM)
		return hold_outcome(HOLD_PTRACE_DENIED, EPERM);
	return hold_outcome(HOLD_OK, 0);
}
