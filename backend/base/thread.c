#include "base/thread.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "qos/clock.h"
#include "qos/error.h"
#include "qos/limits.h"

#define STACK_BYTES MIB

pthread_t thread_start(const char *name, void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	sigset_t all, before;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	/* Faults stay deliverable, so that the handler that restores the terminal runs. */
	sigfillset(&all);
	sigdelset(&all, SIGSEGV);
	sigdelset(&all, SIGBUS);
	sigdelset(&all, SIGFPE);
	sigdelset(&all, SIGILL);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	errno = pthread_create(&thread, &attributes, run, argument);
	if (errno)
		err(STATUS_FAILED, "cannot start the %s thread", name);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	pthread_setname_np(thread, name);
	return thread;
}

void thread_init_condition(pthread_cond_t *condition)
{
	pthread_condattr_t attributes;

	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(condition, &attributes);
	pthread_condattr_destroy(&attributes);
}

bool thread_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline_ns)
{
	struct timespec deadline = { deadline_ns / NS_PER_S, deadline_ns % NS_PER_S };

	if (deadline_ns == TIME_NEVER)
		return pthread_cond_wait(condition, lock) == 0;
	return pthread_cond_timedwait(condition, lock, &deadline) == 0;
}

int thread_wakeup_open(void)
{
	int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	if (fd < 0)
		err(STATUS_FAILED, "cannot open an eventfd");
	return fd;
}

void thread_wakeup_signal(int fd)
{
	eventfd_write(fd, 1);
}

void thread_wakeup_clear(int fd)
{
	eventfd_t count;

	eventfd_read(fd, &count);
}
