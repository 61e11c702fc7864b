// SPDX-License-Identifier: MIT
#include "antics.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum antic {
	ANTIC_NONE,
	ANTIC_FORK,
	ANTIC_EXEC,
	ANTIC_END_THREAD,
	ANTIC_FAULT,
	ANTIC_COUNT,
};

static sigset_t signals;

/* By system call, since fork() takes locks that the interrupted code may hold. */
static void fork_and_wait(void)
{
	pid_t child = syscall(SYS_fork);
	int status;

	if (!child)
		_exit(0);
	/* A signal that ends the job may come meanwhile. */
	if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || status)
		_exit(1);
}

static void on_signal(int number)
{
	static int *volatile nowhere;
	int saved_errno = errno;

	switch (number - SIGRTMIN) {
	case ANTIC_FORK:
		fork_and_wait();
		break;
	case ANTIC_EXEC:
		execl("/run/rig/busybox", "sleep", "3600", NULL);
		_exit(1);
	case ANTIC_END_THREAD:
		syscall(SYS_exit, 0);
		break;
	case ANTIC_FAULT:
		*nowhere = 0; // NOLINT(clang-analyzer-core.NullDereference)
		break;
	default:
		break;
	}
	if (write(STDOUT_FILENO, ".", 1) != 1)
		_exit(1);
	errno = saved_errno;
}

void antics_prepare(void)
{
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };

	sigemptyset(&signals);
	for (int antic = 0; antic < ANTIC_COUNT; antic++)
		sigaddset(&signals, SIGRTMIN + antic);
	action.sa_mask = signals;
	for (int antic = 0; antic < ANTIC_COUNT; antic++)
		sigaction(SIGRTMIN + antic, &action, NULL);
	sigprocmask(SIG_BLOCK, &signals, NULL);
}

void antics_allow(void)
{
	pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}
